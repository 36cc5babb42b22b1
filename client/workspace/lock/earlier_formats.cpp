#include "client/workspace/lock/earlier_formats.hpp"

#include <algorithm>
#include <utility>

#include "client/agents/agent_table.hpp"
#include "client/parts/entries.hpp"
#include "client/parts/hooks/dialect.hpp"
#include "client/parts/hooks/hooks.hpp"
#include "client/parts/lock_values.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/servers/server.hpp"
#include "client/workspace/lock/notes.hpp"
#include "registry-schema/plugins/mcp_server.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

constexpr const char* withHooks = "with hooks";

bool isPlaced(const std::pair<std::string, JsonReader>& outsidePath) {
  return !outsidePath.second.string().empty();
}

std::optional<Digest> formWithHooks(const JsonReader& part) {
  const auto forms = part.find("forms");
  return forms ? readDigestAt(*forms, withHooks) : std::nullopt;
}

/// Calls `visit` for each part that the entry holds as an object.
void forEachPart(const JsonReader& entry, LockedPlugin& plugin,
                 const std::function<void(const Part&, const JsonReader&, PartOutput&)>& visit) {
  for (const PartKind* kind : partKinds()) {
    for (const auto& [name, json] : entry.membersAt(kind->lockKey())) {
      if (const Part* part = plugin.find(kind->kind(), name); part != nullptr && json.value().is_object()) {
        visit(*part, json, plugin.outputs.parts[part->key()]);
      }
    }
  }
}

McpServer definitionIn(const Part& server, const JsonReader& json) {
  return readDefinition(server.name, compactJson(json.at("server").value()));
}

/// An entry that names no folder is the same on every machine, so a commit may have brought it.
void noteServerEntries(const Part& part, const McpServer& server, PartOutput& output) {
  if (!server.problem.empty() || std::ranges::any_of(referencesIn(server), &VariableReference::isFolder)) {
    return;
  }
  for (const std::string& key : part.agents) {
    try {
      if (const Agent* agent = findAgent(key); agent != nullptr && agent->mcp) {
        output.forms[key] = digestOfEntries({{key, part.name, serverEntry(server, *agent)}}, key);
      }
    } catch (const Error&) {
      continue;  // That agent cannot have been given it.
    }
  }
}

/// Only who has them is noted, since their entries are never written again as they were.
void noteHookTakers(const LockedPlugin& plugin, const JsonReader& json, PartOutput& output) {
  const auto hooks = json.at("runs").find("hooks");
  for (const std::string& key : plugin.agents) {
    const HookDialect* dialect = key == "codex" || key == "github-copilot" ? findDialect(key) : nullptr;
    if (hooks && dialect != nullptr && std::ranges::any_of(hooks->membersAt("hooks"), [&](const auto& event) {
          return dialect->events.contains(event.first);
        })) {
      output.forms[key] = Digest();
    }
  }
}

void takeRecordedEntries(const LockedPlugin& plugin, const Part& part, const Installation& record,
                         const Scope& scope, const Environment& environment, PartOutput& output) {
  for (const std::string& agent : looseAgents(plugin, part.isServer() ? part.agents : plugin.agents)) {
    for (const Setting& setting : record.settings) {
      const AgentEntry entry{agent, setting.keys.back(), setting.value};
      if (settingOf(plugin, part, entry, scope, environment) == setting) {
        output.entries.push_back(entry);
      }
    }
  }
}

}  // namespace

Json withSourceDigests(const JsonReader& entry) {
  Json upgraded = entry.value();
  for (const PartKind* kind : partKinds()) {
    for (const auto& [name, json] : entry.membersAt(kind->lockKey())) {
      if (!json.value().is_object()) {
        continue;
      }
      Json& part = upgraded[kind->lockKey()][name];
      if (json.booleanOr("builds", false)) {
        part["builds"] = Json::object();
      } else {
        part.erase("builds");
      }
      if (const auto source = json.find("sourceDigest")) {
        part["digest"] = source->value();
      } else if (kind != &skillParts() && std::ranges::any_of(json.membersAt("outside"), isPlaced)) {
        part.erase("digest");  // Only its text with the added line was pinned.
      } else if (kind == &commandParts()) {
        setIfKnown(part, "digest", formWithHooks(json));
      }
    }
  }
  return upgraded;
}

void readEarlierNotes(const JsonReader& entry, int format, LockedPlugin& plugin) {
  plugin.outputs.renderer = format;
  readLfDigests(entry, plugin.outputs);
  forEachPart(entry, plugin, [&](const Part& part, const JsonReader& json, PartOutput& output) {
    if (const auto digest = readDigestAt(json, "digest")) {
      output.forms[PartOutput::plain] = *digest;
    }
    for (const auto& [form, digest] : json.membersAt("forms")) {
      output.forms[form] = readDigest(digest);
    }
    output.rawForm = output.form(withHooks);
    output.hasHooks = output.forms.erase(withHooks) > 0;
    output.usesSharedFolder = std::ranges::any_of(json.membersAt("outside"), isPlaced);
    output.isLive =
        plugin.link && (part.isPrompt() ? !part.path.empty() : part.isSkill() || plugin.isIntact());
    if (part.isServer()) {
      noteServerEntries(part, definitionIn(part, json), output);
    } else if (part.isHooks()) {
      noteHookTakers(plugin, json, output);
    }
  });
}

void readEarlierRecord(const JsonReader& provenance, const Installation& record, const Scope& scope,
                       const Environment& environment, LockedPlugin& plugin) {
  const bool runsHooks = provenance.booleanOr("approvedHooks", false);
  plugin.outputs.origin = Outputs::Origin::Rendered;
  forEachPart(provenance, plugin, [&](const Part& part, const JsonReader& json, PartOutput& output) {
    for (const auto& path : json.membersAt("outside")) {
      if (!isPlaced(path)) {
        output.deadReferences.push_back(path.first);
      }
    }
    if (part.isServer()) {
      const McpServer server = definitionIn(part, json);
      const auto files = readDigestAt(json, "files");
      output.runnable = {serverContentOf(plugin, server, files), compactJson(json.at("server").value()),
                         contains(provenance.stringsAt("approved"), part.name)};
      output.agreedForm = output.isAgreed() ? files : std::nullopt;
    } else if (part.isHooks()) {
      output.runnable = {hooksContentOf(plugin, scope), compactJson(json.at("runs").value()), runsHooks};
    } else if (part.isPluginFolder()) {
      output.agreedForm = readDigestAt(provenance, "agreedDigest");
    } else if (runsHooks) {
      output.agreedForm = output.rawForm;
    }
    if (part.needsConsent()) {
      takeRecordedEntries(plugin, part, record, scope, environment, output);
    }
  });
}

}  // namespace skills
