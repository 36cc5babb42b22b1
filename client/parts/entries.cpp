#include "client/parts/entries.hpp"

#include <algorithm>

#include "client/agents/agent_table.hpp"
#include "client/parts/folder/files.hpp"
#include "client/parts/hooks/dialect.hpp"
#include "client/parts/hooks/launcher_entries.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/servers/server.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/json/json.hpp"
#include "support/json/json_fwd.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// An agent's file may give the keys back in another order.
std::string canonicalText(const Json& value) {
  if (!value.is_structured()) {
    return compactJson(value);
  }
  std::vector<std::string> members;
  for (const auto& [key, member] : value.items()) {
    members.push_back(compactJson(key) + ":" + canonicalText(member));
  }
  std::ranges::sort(members);
  return "{" + join(members, ",") + "}";
}

/// Whether it names the plugin's installed files by their path.
bool namesItsFiles(const LockedPlugin& plugin, const Part& part, const std::string& value) {
  const std::string folder = part.isServer() ? serverFolderOf(plugin) : sharedFolderOf(plugin.files()->name);
  return std::ranges::any_of(std::string_view("/;\" "),
                             [&](char next) { return value.find("/" + folder + next) != std::string::npos; });
}

bool isUnguarded(const LockedPlugin& plugin, const Part& part, const std::string& value) {
  return part.isServer() ? namesItsFiles(plugin, part, value)
                         : part.isHooks() && !isGuardedGroup(Json::parse(value));
}

/// `place` is that of an entry without an event.
std::vector<AgentEntry> readEntries(const LockedPlugin& plugin, const Part& part, const std::string& agent,
                                    Setting place, SettingsReader& reader, const Scope& scope) {
  std::vector<AgentEntry> entries;
  if (!part.isHooks()) {
    if (const auto value = reader.read(place)) {
      entries.push_back({agent, part.name, *value});
    }
    return entries;
  }
  place.keys.pop_back();
  place.shape = Setting::Shape::Member;
  const Json events = Json::parse(reader.read(place).value_or("{}"));
  for (const auto& [event, groups] : events.items()) {
    for (const Json& group : groups) {
      const std::string value = compactJson(group);
      const bool isEarlier =
          value.find("CLAUDE_PLUGIN_ROOT=") != std::string::npos && namesItsFiles(plugin, part, value);
      if (isEarlier || mentionsSite(value, sharedFolderOf(plugin.files()->name), scope.isGlobal()) ||
          mentionsSite(value, projectSiteOf(plugin.files()->name), false)) {
        entries.push_back({agent, event, value});
      }
    }
  }
  return entries;
}

}  // namespace

std::optional<Setting> settingOf(const LockedPlugin& plugin, const Part& part, const AgentEntry& entry,
                                 const Scope& scope, const Environment& environment) {
  const Agent& agent = requireAgent(entry.agent);
  std::optional<Setting> setting;
  const bool isPersonal = plugin.owner == Owner::Personal;
  if (!part.needsConsent()) {
    setting = agent.rules.holdsBlocks() && !isPersonal ? agent.rules.folder.locate(scope, environment)
                                                       : std::nullopt;
  } else if (part.isServer() && agent.mcp) {
    setting = isPersonal ? agent.mcp->files.locatePrivate(scope, environment)
                         : agent.mcp->files.locate(scope, environment);
  } else if (part.isHooks() && plugin.isIntact() && plugin.files() != nullptr &&
             (!isPersonal || hasFileForEachPlugin(agent))) {
    AgentFiles files = agent.hooks.files;
    files.global = replaceAll(files.global, "%", plugin.files()->name);
    files.project = replaceAll(files.project, "%", plugin.files()->name);
    setting = files.locate(scope, environment);
  }
  if (!setting) {
    return std::nullopt;
  }
  setting->value = entry.value;
  if (!part.needsConsent()) {
    setting->label = kindOf(part).label(part);
    setting->syntax = Setting::Syntax::Markdown;
    setting->keys = {replaceAll(percentEncode(folderNameOf(plugin) + "/" + part.name), "%2F", "/")};
  } else if (part.isServer()) {
    setting->label = kindOf(part).label(part);
    append(setting->keys, std::array{agent.mcp->key, part.name});
  } else {
    setting->label = "hook " + entry.name;
    setting->shape = Setting::Shape::Element;
    setting->keys = {"hooks", entry.name};
  }
  return setting;
}

bool hasFileForEachPlugin(const Agent& agent) {
  return contains(agent.hooks.files.project, '%');
}

std::vector<Path> ownHookFilesOf(const LockedPlugin& plugin, const Scope& scope,
                                 const Environment& environment) {
  std::vector<Path> files;
  for (const std::string& agent : plugin.hooks() == nullptr ? std::vector<std::string>() : plugin.agents) {
    const auto setting = settingOf(plugin, *plugin.hooks(), {agent}, scope, environment);
    if (setting && hasFileForEachPlugin(requireAgent(agent))) {
      files.push_back(setting->file);
    }
  }
  return files;
}

bool isThereAlready(const Setting& setting) {
  try {
    return findSetting(readFileIfExists(setting.file), setting) == SettingPresence::Same;
  } catch (const Error&) {
    return false;
  }
}

void layOutEntries(const LockedPlugin& plugin, const Part& part, const Scope& scope,
                   const Environment& environment, Installation& installation) {
  const PartOutput& output = plugin.outputOf(part);
  for (const AgentEntry& entry : output.entries) {
    if (contains(part.disabled, entry.agent) || !isFormInUse(plugin, part, entry.agent)) {
      continue;
    }
    const auto setting = settingOf(plugin, part, entry, scope, environment);
    if (!setting || !(!part.needsConsent() || output.isAgreed() ||
                      (!isUnguarded(plugin, part, entry.value) && isThereAlready(*setting)))) {
      continue;
    }
    if (const HookDialect* dialect = part.isHooks() ? findDialect(entry.agent) : nullptr;
        dialect != nullptr && dialect->version > 0) {
      installation.settings.push_back({.label = "version of the hooks file",
                                       .file = setting->file,
                                       .syntax = setting->syntax,
                                       .keys = {"version"},
                                       .value = std::to_string(dialect->version)});
    }
    installation.settings.push_back(*setting);
  }
}

Digest digestOfEntries(const std::vector<AgentEntry>& entries, std::string_view agent) {
  std::vector<std::string> lines;
  for (const AgentEntry& entry : entries) {
    if (entry.agent == agent) {
      lines.push_back(entry.name + " " + canonicalText(Json::parse(entry.value)));
    }
  }
  std::ranges::sort(lines);
  return Digest::of(join(lines, "\n"));
}

std::vector<FoundEntry> findEntries(const LockedPlugin& plugin, const Part& part, const Scope& scope,
                                    const Environment& environment,
                                    const std::function<SettingsReader*(const Setting&)>& readerFor) {
  std::vector<FoundEntry> found;
  if (!part.needsConsent() && part.kind != Part::Kind::Rule) {
    return found;
  }
  for (const std::string& agent : looseAgents(plugin, part.isServer() ? part.agents : plugin.agents)) {
    const auto place = settingOf(plugin, part, {agent}, scope, environment);
    std::vector<AgentEntry> entries;
    try {
      if (SettingsReader* reader = place ? readerFor(*place) : nullptr) {
        entries = readEntries(plugin, part, agent, *place, *reader, scope);
      }
    } catch (const Error&) {
      continue;  // Its agent cannot use such a file either.
    }
    const bool isAsNoted = plugin.outputOf(part).form(agent) == digestOfEntries(entries, agent);
    for (const AgentEntry& entry : entries) {
      const bool runsFreely = isUnguarded(plugin, part, entry.value);
      // Any other server of that name is the user's own.
      if (part.isHooks() || isAsNoted || runsFreely) {
        found.push_back({entry, *settingOf(plugin, part, entry, scope, environment), runsFreely, isAsNoted});
      }
    }
  }
  return found;
}

std::vector<Setting> lackedBlocks(const LockedPlugin& plugin, const Scope& scope,
                                  const Environment& environment) {
  std::vector<Setting> lacked;
  for (const Part& rule : plugin.partsOf(Part::Kind::Rule)) {
    const PartOutput& output = plugin.outputOf(rule);
    for (const std::string& agent : plugin.agents) {
      const bool isLacked = output.form(agent) && !contains(rule.disabled, agent) &&
                            !contains(mapped(output.entries, &AgentEntry::agent), agent);
      if (const auto place = isLacked ? settingOf(plugin, rule, {agent}, scope, environment) : std::nullopt) {
        addOnce(lacked, *place);
      }
    }
  }
  return lacked;
}

}  // namespace skills
