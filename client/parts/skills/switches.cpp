#include <fmt/format.h>

#include <algorithm>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/skills/skill.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_edits.hpp"
#include "registry-schema/yaml.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string listedNameOf(const Part& skill, const Agent& agent) {
  return agent.listedName(skill.name, skill.skillName());
}

/// The real paths of the folders that an agent reads in this scope.
std::vector<Path> foldersReadBy(std::string_view agentKey, const Scope& scope,
                                const Environment& environment) {
  std::vector<Path> folders;
  if (const auto destination = destinationOf(agentKey, scope, environment)) {
    folders.push_back(realPath(*destination));
  }
  for (const ReadFolder& folder : requireAgent(agentKey).reads) {
    const bool global = folder.base == ReadFolder::Base::Machine;
    if (global == (scope.isGlobal()) && !environment.get(folder.unlessVariable)) {
      folders.push_back(
          realPath(global ? expandAgentPath(folder.path, environment) : scope.root / folder.path));
    }
  }
  return folders;
}

/// The enabled agents that would lose the skill if the copies of `parked` went.
std::vector<std::string> deprivedBy(const std::vector<std::string>& parked, const Part& skill) {
  return filtered(parked, [&](const std::string& agent) { return !contains(skill.disabled, agent); });
}

/// A rule for the user's own file. In a project it names the path, to leave other projects alone.
Json ruleFor(const LockedPlugin& plugin, const Part& skill, std::string_view agentKey, const Scope& scope,
             const Environment& environment) {
  if (scope.isGlobal()) {
    return {{"name", listedNameOf(skill, requireAgent(agentKey))}, {"enabled", false}};
  }
  const Path folder = plugin.link && (plugin.outputOf(skill).isLive || plugin.outputOf(skill).forms.empty())
                          ? realPath(Path(plugin.source.location) / skill.path.text())
                          : realPath(requireDestination(agentKey, scope, environment)) / skill.name;
  return {{"path", (folder / skillFileName).string()}, {"enabled", false}};
}

constexpr std::string_view policyFile = "agents/openai.yaml";
constexpr std::string_view implicitKey = "allow_implicit_invocation";

std::string flowText(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::Scalar) {
    return node.isString() ? "'" + replaceAll(printableLine(node.text), "'", "''") + "'" : node.text;
  }
  const bool isMap = node.kind == YamlNode::Kind::Map;
  std::vector<std::string> parts;
  for (const YamlNode& child : node.children) {
    parts.push_back((isMap ? yamlScalar(child.key) + ": " : "") + flowText(child));
  }
  return isMap ? "{" + join(parts, ", ") + "}" : "[" + join(parts, ", ") + "]";
}

/// Codex's file with implicit calls forbidden, and all else that it says kept.
std::string withExplicitPolicy(const std::string& text) {
  const YamlResult parsed = parseYaml(text);
  const YamlNode* policy = parsed.root.find("policy");
  if (policy == nullptr) {
    return fmt::format("{}{}policy:\n  {}: false\n", text, text.empty() || text.ends_with('\n') ? "" : "\n",
                       implicitKey);
  }
  if (policy->textAt(implicitKey) == "false") {
    return text;
  }
  YamlNode changed{.kind = YamlNode::Kind::Map, .children = policy->children};
  std::erase_if(changed.children, [](const YamlNode& child) { return child.key == implicitKey; });
  changed.children.push_back({.key = std::string(implicitKey), .text = "false"});
  // Between fences, the file is frontmatter, whose keys can be set one by one.
  constexpr std::string_view fence = "---\n";
  const std::string_view content = std::string_view(text).substr(text.starts_with(fence) ? fence.size() : 0);
  const std::string fenced =
      withFrontmatterKey(fmt::format("{0}{1}{2}{0}", fence, content, content.ends_with('\n') ? "" : "\n"),
                         "policy", flowText(changed));
  return fenced.substr(fence.size(), fenced.size() - 2 * fence.size());
}

}  // namespace

std::optional<Setting> offSwitchSetting(const LockedPlugin& plugin, const Part& skill,
                                        std::string_view agentKey, const Scope& scope,
                                        const Environment& environment) {
  const Agent& agent = requireAgent(agentKey);
  if (!agent.offSwitch) {
    return std::nullopt;
  }
  const OffSwitch& offSwitch = *agent.offSwitch;
  auto setting = agent.settings.locate(
      offSwitch.style == OffSwitch::Style::Rules ? globalScope(environment) : scope, environment);
  if (!setting) {
    return std::nullopt;
  }
  setting->label = fmt::format("off switch of {} for {}", skill.name, agentKey);
  setting->keys = offSwitch.keys;
  if (offSwitch.style == OffSwitch::Style::Map) {
    setting->keys.push_back(listedNameOf(skill, agent));
    setting->value = compactJson(offSwitch.off);
  } else {
    setting->shape = Setting::Shape::Element;
    setting->value = compactJson(offSwitch.style == OffSwitch::Style::List
                                     ? Json(listedNameOf(skill, agent))
                                     : ruleFor(plugin, skill, agentKey, scope, environment));
  }
  return setting;
}

std::vector<std::string> copiesReadBy(std::string_view reader, const Part& skill, const Scope& scope,
                                      const Environment& environment) {
  const auto folders = foldersReadBy(reader, scope, environment);
  std::vector<std::string> copies;
  for (const std::string& agentKey : skill.agents) {
    const auto destination = destinationOf(agentKey, scope, environment);
    if (destination && contains(folders, realPath(*destination))) {
      copies.push_back(agentKey);
    }
  }
  return copies;
}

std::vector<std::string> parkedAgents(const Part& skill, const Scope& scope, const Environment& environment) {
  std::vector<std::string> parked;
  for (const std::string& agentKey : skill.disabled) {
    if (requireAgent(agentKey).offSwitch) {
      continue;
    }
    const auto copies = copiesReadBy(agentKey, skill, scope, environment);
    if (deprivedBy(copies, skill).empty()) {
      append(parked, copies);
    }
  }
  sortAgents(parked);
  return parked;
}

void requireSwitchable(const Part& skill, const Scope& scope, const Environment& environment) {
  for (const std::string& agentKey : skill.disabled) {
    const auto deprived = deprivedBy(copiesReadBy(agentKey, skill, scope, environment), skill);
    if (requireAgent(agentKey).offSwitch || deprived.empty()) {
      continue;
    }
    const Path folder = requireDestination(deprived.front(), scope, environment) / skill.name;
    throw Error(
        ExitCode::Refused,
        fmt::format("{} has no switch, so {} is off for it only while {} is parked, and {} reads that too",
                    agentKey, skill.name, environment.display(folder), join(deprived, " and ")),
        fmt::format("name them together: -a {} {}", agentKey, join(deprived, " ")));
  }
}

Part looseCopyOf(const LockedPlugin& plugin, Part skill) {
  skill.agents = looseAgents(plugin, std::move(skill.agents));
  skill.disabled = looseAgents(plugin, std::move(skill.disabled));
  return skill;
}

std::optional<Setting> pluginOffSwitch(const Part& files, std::string_view agentKey, const Scope& scope,
                                       const Environment& environment) {
  auto setting = requireAgent(agentKey).settings.locate(scope, environment);
  if (setting) {
    setting->label = fmt::format("off switch of the plugin {} for {}", files.name, agentKey);
    setting->keys = {"enabledPlugins", files.name + "@skills-dir"};
    setting->value = "false";
  }
  return setting;
}

std::vector<std::string> agentsWithAllOff(const LockedPlugin& plugin) {
  return filtered(plugin.agents, [&](const std::string& agent) {
    const auto isOff = [&](const Part& part) { return contains(part.disabled, agent); };
    const auto isOn = [&](const Part& part) {
      return !isOff(part) && contains(kindOf(part).agentsOf(plugin, part), agent);
    };
    // Skills that are off say nothing of their plugin.
    return std::ranges::none_of(plugin.parts, isOn) &&
           std::ranges::any_of(plugin.parts,
                               [&](const Part& part) { return !part.isSkill() && isOff(part); });
  });
}

std::vector<Setting> projectSwitchesOf(const LockedPlugin& plugin, std::span<const Part> parts,
                                       const Scope& project, const Environment& environment) {
  std::vector<Setting> settings;
  for (const Part& part : parts) {
    for (const std::string& key : part.disabled) {
      const Agent& agent = requireAgent(key);
      std::optional<Setting> setting;
      if (loadsIntact(plugin, key) && part.kind == Part::Kind::Files) {
        setting = pluginOffSwitch(part, key, project, environment);
      } else if (part.isSkill() && !loadsIntact(plugin, key) && agent.offSwitch &&
                 agent.offSwitch->style != OffSwitch::Style::Rules) {
        setting = offSwitchSetting(plugin, part, key, project, environment);
      } else if (part.kind == Part::Kind::Command && !plugin.isIntact() && agent.loadsPlugins) {
        setting = offSwitchSetting(plugin, {.name = callNameOf(part)}, key, project, environment);
      }
      if (setting && part.manual) {
        setting->value = compactJson(agent.offSwitch->manual);
        setting = agent.offSwitch->manual.empty() ? std::nullopt : setting;
      }
      // The plugin is this user's, so the choice stays out of the team's files where it can.
      if (setting && !agent.settings.privateProject.empty()) {
        setting->file = project.root / agent.settings.privateProject;
      }
      if (setting) {
        settings.push_back(std::move(*setting));
      }
    }
  }
  return settings;
}

std::string invocationOf(std::string_view agentKey, const LockedPlugin& plugin, const Part& skill) {
  const Agent& agent = requireAgent(agentKey);
  const std::string name =
      loadsIntact(plugin, agentKey) && plugin.files() != nullptr && skill.path != plugin.files()->path
          ? fmt::format("{}:{}", plugin.files()->name, skill.path.fileName())
          : listedNameOf(skill, agent);
  return agent.invoke.empty() ? "" : agent.invoke + printableLine(name);
}

void keepToExplicitCalls(FileTree& files) {
  setFrontmatterKey(files, "disable-model-invocation", "true");
  TreeFile& file = files[RelativePath::require(policyFile)];
  std::string text = withExplicitPolicy(decodeText(file.content.bytes()).utf8);
  const YamlResult result = parseYaml(text);
  if (result.fault || result.root.findPath({"policy", implicitKey}) == nullptr) {
    throw Error(ExitCode::Refused,
                fmt::format("cannot add a policy to the skill's {}: it is no plain YAML map", policyFile),
                "ask its author to correct the file, or disable the skill without --manual");
  }
  file.content = Blob(std::move(text));
}

}  // namespace skills
