#include <fmt/format.h>

#include <map>
#include <set>
#include <span>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/agents/loading.hpp"
#include "client/parts/skill.hpp"
#include "client/reconcile/select/select.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// Each named skill once, with its plugin.
std::vector<Named> namedSkills(const Workspace& workspace, const SwitchRequest& request) {
  std::vector<Named> skills;
  std::set<const Part*> seen;
  for (const Named& each : requireNamed(workspace, request.names, request.skills)) {
    for (const Part& skill : each.part == nullptr ? each.plugin->skills() : std::span(each.part, 1)) {
      if (seen.insert(&skill).second) {
        skills.push_back({each.plugin, &skill});
      }
    }
  }
  if (skills.empty()) {
    throw Error(ExitCode::Refused, "only skills can be switched, and that plugin has installed none",
                "`skills remove` takes out its MCP servers");
  }
  return skills;
}

/// Those of the request's agents that find the skill.
std::vector<std::string> agentsToSwitch(const Workspace& workspace, const Part& skill,
                                        const SwitchRequest& request) {
  if (request.agents.empty() || contains(request.agents, "*")) {
    return request.enable ? skill.disabled : skill.agents;
  }
  const Environment& environment = workspace.session().environment;
  std::vector<std::string> agents = expandAgents(request.agents, workspace.scope(), environment);
  for (const std::string& agent : agents) {
    if (!contains(skill.disabled, agent) &&
        copiesReadBy(agent, skill, workspace.scope(), environment).empty()) {
      throw Error(ExitCode::Refused, fmt::format("{} is not installed where {} looks", skill.name, agent),
                  "it is installed for: " + join(skill.agents, ", "));
    }
  }
  return agents;
}

void requireOwnFiles(const Workspace& workspace, const LockedPlugin& plugin, const Part& skill) {
  if (plugin.link || !skill.digest) {
    throw Error(ExitCode::Refused,
                fmt::format("--manual changes a skill's files, and {} {}", skill.name,
                            plugin.link ? "is a link to your working copy" : "was installed by another tool"),
                plugin.link ? "put `disable-model-invocation: true` in its SKILL.md yourself"
                            : fmt::format("take it over with `skills update {}{}`, then try again",
                                          shellQuote(plugin.id), scopeFlag(workspace)));
  }
}

void switchSkill(const Workspace& workspace, const LockedPlugin& plugin, Part& skill,
                 const SwitchRequest& request, std::vector<std::string>& notes,
                 std::vector<std::string>& warnings) {
  const Environment& environment = workspace.session().environment;
  const std::vector<std::string> agents = agentsToSwitch(workspace, skill, request);
  const std::vector<std::string> parkedBefore = parkedAgents(skill, workspace.scope(), environment);
  if (request.enable) {
    std::erase_if(skill.disabled, [&](const std::string& agent) { return contains(agents, agent); });
  } else if (!request.manual) {
    append(skill.disabled, agents);
    sortAgents(skill.disabled);
  }
  requireSwitchable(skill, workspace.scope(), environment);
  if (const auto parked = parkedAgents(skill, workspace.scope(), environment); parked != parkedBefore) {
    notes.push_back(skill.name +
                    (parked.empty() ? " is no longer parked" : " is parked for " + join(parked, ", ")));
  }
  if ((request.enable || request.manual) && skill.manual != request.manual) {
    requireOwnFiles(workspace, plugin, skill);
    skill.manual = request.manual;
    notes.push_back(skill.name +
                    (skill.manual ? " is kept to explicit calls" : " is offered to the model again"));
    if (!request.agents.empty() && agents != skill.agents) {
      warnings.push_back(fmt::format(
          "explicit calls are set in the files of {}, so this holds for all of its agents", skill.name));
    }
  }
}

}  // namespace

void selectSwitches(const Workspace& workspace, const SwitchRequest& switches, Request& request) {
  std::map<const LockedPlugin*, std::pair<LockedPlugin, std::vector<std::string>>> switched;
  for (const auto& [plugin, skill] : namedSkills(workspace, switches)) {
    auto& [copy, notes] = switched[plugin];
    if (copy.id.empty()) {
      copy = *plugin;
    }
    switchSkill(workspace, *plugin, copy.parts.at(static_cast<std::size_t>(skill - plugin->parts.data())),
                switches, notes, request.warnings);
  }
  for (auto& [plugin, result] : switched) {
    if (result.first.parts != plugin->parts || plugin->owner != Owner::OtherTool) {
      request.selections.emplace_back(Selection::keeping(std::move(result.first))).notes = result.second;
    }
  }
}

std::vector<std::string> overruledSwitches(const Workspace& workspace, const SwitchRequest& request) {
  const Environment& environment = workspace.session().environment;
  std::map<std::string, std::set<std::string>> foldersByAgent;
  for (const Named& named : request.manual ? std::vector<Named>() : namedSkills(workspace, request)) {
    for (const std::string& agent :
         request.agents.empty() ? named.part->agents : agentsToSwitch(workspace, *named.part, request)) {
      foldersByAgent[agent].insert(named.part->name);
    }
  }
  AgentSurvey survey(environment);
  std::vector<std::string> sentences;
  for (const auto& [agent, folders] : foldersByAgent) {
    const AgentView view = survey.viewOf(agent);
    for (const SeenSkill& skill : view.skills) {
      if (!folders.contains(skill.path.filename().string())) {
        continue;
      }
      if (request.enable && skill.status == SeenSkill::Status::Disabled) {
        sentences.push_back(fmt::format("in {}, {} is still {}", agent, skill.name, skill.reason));
      } else if (!request.enable && skill.loads()) {
        sentences.push_back(std::string(trim(fmt::format(
            "{} still loads {}. {}", agent, environment.display(skill.path), join(view.notes, " ")))));
      }
    }
  }
  return sentences;
}

}  // namespace skills
