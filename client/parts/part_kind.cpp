#include "client/parts/part_kind.hpp"

#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/model/records.hpp"
#include "client/parts/skill.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {

const std::vector<const PartKind*>& partKinds() {
  static const std::vector kinds{&skillParts(), &serverParts(), &commandParts(), &subagentParts(),
                                 &ruleParts(),  &hookParts(),   &fileParts()};
  return kinds;
}

const PartKind& kindOf(const Part& part) {
  return *partKinds().at(static_cast<std::size_t>(part.kind));
}

Installation layOutParts(const LockedPlugin& plugin, std::span<const Part> parts, const Scope& scope,
                         const Environment& environment) {
  Installation installation{.id = plugin.id, .copy = plugin.copy};
  if (plugin.owner == Owner::Global) {
    installation.settings = projectSwitchesOf(plugin, parts, scope, environment);
    return installation;
  }
  for (const Part& part : parts) {
    kindOf(part).layOut(plugin, part, scope, environment, installation);
  }
  // Agents that share a file share its entry, and servers share their plugin's files.
  std::set<std::string> seen;
  std::erase_if(installation.settings,
                [&](const Setting& each) { return !seen.insert(settingIdentity(each)).second; });
  std::erase_if(installation.placements,
                [&](const Placement& each) { return !each.isSkill() && !seen.insert(each.key()).second; });
  return installation;
}

bool loadsIntact(const LockedPlugin& plugin, std::string_view agent) {
  return plugin.isIntact() && requireAgent(agent).loadsPlugins;
}

std::vector<std::string> looseAgents(const LockedPlugin& plugin, std::vector<std::string> agents) {
  std::erase_if(agents, [&](const std::string& agent) { return loadsIntact(plugin, agent); });
  return agents;
}

std::vector<std::string_view> keysThatRun(const Part& part) {
  if (part.kind == Part::Kind::Subagent) {
    return {"hooks", "mcpServers", "permissionMode"};
  }
  return {"hooks"};
}

bool needsSecondFormat(const LockedPlugin& plugin) {
  return plugin.layout != PluginLayout::Unset || plugin.wantsHooks || plugin.owner == Owner::Global ||
         plugin.patch || std::ranges::any_of(plugin.parts, [&](const Part& part) {
           return part.kind > Part::Kind::Subagent || !part.forms.empty() || !part.outside.empty() ||
                  (!part.isSkill() && (!part.disabled.empty() || (part.isPrompt() && !part.path.empty())));
         });
}

std::string addCommandOf(const LockedPlugin& plugin) {
  return "add " +
         shellQuote(plugin.id.substr(
             0, plugin.id.size() - (plugin.nameInSource.empty() ? 0 : plugin.nameInSource.size() + 2))) +
         (plugin.nameInSource.empty() ? "" : " --plugin " + shellQuote(plugin.nameInSource));
}

std::string consentCommand(const LockedPlugin& plugin, const Scope& scope, const std::string& flag) {
  const bool isInManifest =
      (scope.isProject() || (scope.isGlobal() && !plugin.link)) && (flag != "--hooks" || plugin.wantsHooks);
  return (isInManifest ? "install" : addCommandOf(plugin)) + " " + flag;
}

void writeSharedMembers(Json& json, const LockedPlugin& plugin, const Part& part) {
  for (const auto& [form, digest] : part.forms) {
    if (form == Part::withHooks || contains(plugin.agents, form)) {
      json["forms"][form] = digest.text();
    }
  }
  setUnlessEmpty(json, "outside", part.outside);
  setUnlessEmpty(json, "disabled", part.disabled);
}

Part withSharedMembers(Part part, const JsonReader& json) {
  for (const auto& [form, digest] : json.membersAt("forms")) {
    part.forms[form] = readDigest(digest);
  }
  for (const auto& [mention, place] : json.membersAt("outside")) {
    // Both are written into the part's text.
    const std::string words = mention + place.string();
    if (printableLine(words) != words || contains(words, '`')) {
      place.fail("must be a path, under a path");
    }
    part.outside[mention] = place.string();
  }
  part.disabled = json.stringsAt("disabled");
  return part;
}

void setIfTrue(Json& object, const char* key, bool value) {
  if (value) {
    object[key] = true;
  }
}

Digest readDigest(const JsonReader& value) {
  const auto digest = Digest::parse(value.string());
  if (!digest) {
    value.fail("must be \"sha256:\" and 64 hex digits");
  }
  return *digest;
}

std::optional<Digest> readDigestAt(const JsonReader& object, std::string_view key) {
  const auto value = object.find(key);
  return value ? std::optional(readDigest(*value)) : std::nullopt;
}

RelativePath readPath(std::string_view text, const JsonReader& place) {
  const auto path = RelativePath::parse(text);
  if (!path) {
    place.fail(fmt::format("names the path \"{}\", which leaves its folder", printableLine(text)));
  }
  return *path;
}

PluginLayout readLayout(const JsonReader& entry) {
  const auto word = entry.find("layout");
  const auto layout = word ? parseLayout(word->string()) : std::nullopt;
  if (word && !layout) {
    word->fail(R"(must be "loose" or "plugin")");
  }
  return layout.value_or(PluginLayout::Unset);
}

std::vector<std::string> readAgents(const JsonReader& part, const LockedPlugin& plugin) {
  return part.find("runtimes") ? part.stringsAt("runtimes") : plugin.agents;
}

}  // namespace skills
