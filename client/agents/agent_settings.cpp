#include "client/agents/agent_settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/settings/editor.hpp"
#include "support/collections.hpp"
#include "support/files/system_calls.hpp"
#include "support/json/json.hpp"
#include "support/text/glob.hpp"
#include "support/text/text.hpp"

namespace skills {

struct AgentSettings::Layer {
  Path file;
  Json document = Json::object();
};

namespace {

bool lists(const Json& array, const std::string& value) {
  return array.is_array() && contains(array, value);
}

/// Claude Code keeps its state in the file that holds the user's servers.
Json claudeProjectState(const Scope& project, const Environment& environment) {
  const auto& mcp = requireAgent("claude-code").mcp;
  const Json state =
      readSettingsIfSound(mcp ? mcp->files.locate(globalScope(environment), environment) : std::nullopt);
  return memberAt(state, {"projects", project.root.string()});
}

}  // namespace

Json readSettingsFile(const Setting& place) {
  const auto text = readSetting(readFileIfExists(place.file), {.file = place.file, .syntax = place.syntax});
  return text ? Json::parse(*text) : Json::object();
}

Json readSettingsIfSound(const std::optional<Setting>& place) {
  try {
    return place ? readSettingsFile(*place) : Json();
  } catch (const Error&) {
    return {};
  }
}

const Json& memberAt(const Json& document, const std::vector<std::string>& keys) {
  static const Json absent;
  const Json* value = &document;
  for (const std::string& key : keys) {
    const auto found = value->find(key);
    if (found == value->end()) {
      return absent;
    }
    value = &*found;
  }
  return *value;
}

std::string stringAt(const Json& object, const std::vector<std::string>& keys) {
  const Json& value = memberAt(object, keys);
  return value.is_string() ? value.get<std::string>() : "";
}

AgentSettings::AgentSettings(const Agent& agent, const std::optional<Scope>& project,
                             const Environment& environment)
    : agent_(agent) {
  if (const auto place = agent.settings.locate(globalScope(environment), environment)) {
    read(*place, environment);
  }
  auto place = project ? agent.settings.locate(*project, environment) : std::nullopt;
  if (!project || !place) {
    return;
  }
  if (agent.offSwitch && agent.offSwitch->needsTrust && statusOfTarget(place->file).exists() &&
      !trustsProject(agent.key, *project, environment)) {
    notes_.push_back(fmt::format("{} counts only once you trust the folder in {}.",
                                 environment.display(place->file), agent.key));
    return;
  }
  read(*place, environment);
  if (!agent.settings.privateProject.empty()) {
    place->file = project->root / agent.settings.privateProject;
    read(*place, environment);
  }
}

AgentSettings::~AgentSettings() = default;

void AgentSettings::read(const Setting& place, const Environment& environment) {
  if (place.file.extension() == ".jsonc") {
    Setting plain = place;
    plain.file = plain.file.withExtension(".json");
    read(plain, environment);
  }
  try {
    layers_.push_back({place.file, readSettingsFile(place)});
    if (agent_.offSwitch) {
      readSwitches(layers_.back(), *agent_.offSwitch);
    }
  } catch (const Error& error) {
    notes_.push_back(printableLine(
        fmt::format("Switches in {} are unknown: {}.", environment.display(place.file), error.what())));
  }
}

void AgentSettings::readSwitches(const Layer& layer, const OffSwitch& offSwitch) {
  const auto rule = [&](bool off, bool manualOnly = false) {
    return Rule{++ruleCount_,
                off || manualOnly ? std::optional(Switched{layer.file, manualOnly}) : std::nullopt};
  };
  const Json& switches = memberAt(layer.document, offSwitch.keys);
  for (const auto& item : switches.items()) {
    const Json& value = item.value();
    if (offSwitch.style == OffSwitch::Style::Rules) {
      const bool off = memberAt(value, {"enabled"}) == false;
      if (const Json& name = memberAt(value, {"name"}); name.is_string()) {
        byName_[name.get<std::string>()] = rule(off);
      }
      if (const Json& path = memberAt(value, {"path"}); path.is_string()) {
        byFile_[realPath(path.get<std::string>())] = rule(off);
      }
    } else if (offSwitch.style == OffSwitch::Style::List) {
      if (switches.is_array() && value.is_string()) {
        byName_[value.get<std::string>()] = rule(true);
      }
    } else if (switches.is_object() || (offSwitch.patterns && switches.is_string())) {
      const std::string key = switches.is_object() ? item.key() : "*";
      auto& rules = offSwitch.patterns && contains(key, '*') ? byPattern_ : byName_;
      rules[key] = rule(value == offSwitch.off, !offSwitch.manual.empty() && value == offSwitch.manual);
    }
  }
}

const Json& AgentSettings::valueAt(const std::vector<std::string>& keys) const {
  static const Json absent;
  const Json* last = &absent;
  for (const Layer& layer : layers_) {
    if (const Json& found = memberAt(layer.document, keys); !found.is_null()) {
      last = &found;
    }
  }
  return *last;
}

std::optional<AgentSettings::Switched> AgentSettings::switchOf(const std::string& name,
                                                               const Path& skillFile) const {
  Rule last;
  const auto consider = [&](const std::map<std::string, Rule>& rules, const std::string& key) {
    if (const auto rule = rules.find(key); rule != rules.end() && rule->second.position > last.position) {
      last = rule->second;
    }
  };
  consider(byName_, name);
  consider(byFile_, byFile_.empty() ? skillFile : realPath(skillFile));
  for (const auto& [pattern, rule] : byPattern_) {
    if (matchesWildcard(pattern, name)) {
      consider(byPattern_, pattern);
    }
  }
  return last.switched;
}

bool trustsProject(std::string_view agentKey, const Scope& project, const Environment& environment) {
  if (agentKey == "claude-code") {
    return memberAt(claudeProjectState(project, environment), {"hasTrustDialogAccepted"}) == true;
  }
  auto place = requireAgent(agentKey).settings.locate(globalScope(environment), environment);
  if (agentKey == "codex") {
    return memberAt(readSettingsIfSound(place), {"projects", project.root.string(), "trust_level"}) ==
           "trusted";
  }
  if (agentKey != "github-copilot" || !place) {
    return true;
  }
  place->file = place->file.parent() / "config.json";
  const Json config = readSettingsIfSound(place);
  return std::ranges::any_of(memberAt(config, {"trustedFolders"}), [&](const Json& folder) {
    return folder.is_string() && isWithin(project.root, realPath(folder.get<std::string>()));
  });
}

bool approvesProjectServer(std::string_view agentKey, const std::string& server, const Scope& project,
                           const Environment& environment) {
  const bool trusted = trustsProject(agentKey, project, environment);
  if (agentKey != "claude-code") {
    return trusted;
  }
  const AgentSettings settings(requireAgent(agentKey), trusted ? std::optional(project) : std::nullopt,
                               environment);
  return settings.value("enableAllProjectMcpServers") == true ||
         lists(settings.value("enabledMcpjsonServers"), server) ||
         lists(memberAt(claudeProjectState(project, environment), {"enabledMcpjsonServers"}), server);
}

}  // namespace skills
