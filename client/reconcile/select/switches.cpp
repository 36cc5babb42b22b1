#include <fmt/format.h>

#include <map>
#include <set>
#include <span>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/agents/loading.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/skills/skill.hpp"
#include "client/reconcile/select/select.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// By plugin, the positions of the named parts.
using NamedParts = std::map<const LockedPlugin*, std::set<std::size_t>>;

NamedParts partsOf(const std::vector<Named>& named, const SwitchRequest& request) {
  NamedParts parts;
  for (const auto& [plugin, part] : named) {
    for (std::size_t index = 0; index < plugin->parts.size(); ++index) {
      const Part& each = plugin->parts[index];
      if (part != nullptr ? part == &each : each.isSkill() || request.enable || !request.manual) {
        parts[plugin].insert(index);
      }
    }
    if (!parts.contains(plugin)) {
      throw Error(ExitCode::Refused,
                  fmt::format("{} has no {}", plugin->name,
                              request.manual ? "skill to keep to explicit calls" : "part of its own"),
                  request.manual ? "leave out --manual"
                                 : "name the plugins that it needs; `skills list --tree` shows them");
    }
  }
  return parts;
}

bool namesNoAgent(const SwitchRequest& request) {
  return request.agents.empty() || contains(request.agents, "*");
}

void setSwitch(Part& part, const std::vector<std::string>& agents, const SwitchRequest& request) {
  if (request.enable) {
    std::erase_if(part.disabled, [&](const std::string& agent) { return contains(agents, agent); });
  } else if (!request.manual) {
    append(part.disabled, agents);
    sortAgents(part.disabled);
  }
}

/// Those of the request's agents that have the part.
std::vector<std::string> namedHolders(const LockedPlugin& plugin, const Part& part,
                                      const SwitchRequest& request) {
  std::vector<std::string> agents = kindOf(part).agentsOf(plugin, part);
  append(agents, part.disabled);
  return filtered(agents, [&](const std::string& agent) {
    return namesNoAgent(request) || contains(request.agents, agent);
  });
}

/// Those of the request's agents that find the skill.
std::vector<std::string> agentsToSwitch(const Workspace& workspace, const Part& skill,
                                        const SwitchRequest& request) {
  if (namesNoAgent(request)) {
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
  if (plugin.link || !skill.source) {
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
  const std::vector<std::string> parkedBefore =
      parkedAgents(looseCopyOf(plugin, skill), workspace.scope(), environment);
  setSwitch(skill, agents, request);
  const Part loose = looseCopyOf(plugin, skill);
  if (plugin.owner != Owner::Personal) {
    requireSwitchable(loose, workspace.scope(), environment);
  }
  if (const auto parked = parkedAgents(loose, workspace.scope(), environment); parked != parkedBefore) {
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

/// A skill cannot be on in a folder that is off.
void requireFolderOn(const LockedPlugin& plugin) {
  for (const std::string& agent :
       plugin.files() == nullptr ? std::vector<std::string>() : plugin.files()->disabled) {
    const auto isOn = [&](const Part& skill) {
      return contains(skill.agents, agent) && !contains(skill.disabled, agent);
    };
    if (std::ranges::any_of(plugin.skills(), isOn)) {
      throw Error(
          ExitCode::Refused, fmt::format("{} is off as a whole for {}", plugin.name, agent),
          fmt::format("enable {}, then disable the skills that you do not want", shellQuote(plugin.name)));
    }
  }
}

/// The project's record of a global plugin, which holds only the parts that are off there.
LockedPlugin switchedInProject(const Workspace& project, const LockedPlugin& global,
                               const std::set<std::size_t>& named, const SwitchRequest& switches,
                               std::vector<std::string>& warnings) {
  LockedPlugin plugin = global;
  plugin.id = global.owner == Owner::Global ? global.id : "global:" + global.id;
  plugin.owner = Owner::Global;
  plugin.dependencies.clear();
  const auto* recorded =
      findIf(project.state().switchedOff, [&](const auto& each) { return each.id == plugin.id; });
  std::map<std::string, std::vector<std::string>> stayingOn;
  for (std::size_t index = 0; index < plugin.parts.size(); ++index) {
    Part& part = plugin.parts[index];
    const Part* before = recorded == nullptr ? nullptr : recorded->find(part.kind, part.name);

    part.disabled.clear();
    std::vector<std::string> agents;
    for (const std::string& agent :
         named.contains(index) ? namedHolders(global, global.parts[index], switches) : agents) {
      part.disabled = {agent};
      const bool goesWithFolder = loadsIntact(global, agent) && named.contains(plugin.parts.size() - 1);
      if (!projectSwitchesOf(plugin, {&part, 1}, project.scope(), project.session().environment).empty()) {
        agents.push_back(agent);
      } else if (!switches.enable && !goesWithFolder &&
                 (!part.needsConsent() || global.outputOf(global.parts[index]).isAgreed())) {
        addOnce(stayingOn[agent], kindOf(part).label(part));
      }
    }
    part.disabled = before == nullptr ? std::vector<std::string>() : before->disabled;
    setSwitch(part, agents, switches);
  }
  std::erase_if(plugin.parts, [](const Part& part) { return part.disabled.empty(); });
  plugin.direct = !plugin.parts.empty();
  plugin.outputs = {};
  if (!plugin.direct && !switches.enable) {
    throw Error(
        ExitCode::Refused,
        fmt::format("{} is installed globally, and its agents have no switch for one project", global.name),
        "add -g to turn it off everywhere");
  }
  for (const auto& [agent, parts] : stayingOn) {
    warnings.push_back(
        fmt::format("{} cannot turn these off for one project: {}", agent, foldedList(parts, 5)));
  }
  return plugin;
}

/// Takes from `switches` the names that only the global scope knows, and switches those in the project.
void selectGlobalOnes(const Workspace& project, SwitchRequest& switches, Request& request) {
  const auto isUnknown = [&](const std::string& name) { return lookUp(project, name).empty(); };
  if (!project.scope().isProject() || switches.manual || std::ranges::none_of(switches.names, isUnknown)) {
    return;
  }
  Session& session = project.session();
  const Workspace global(session, globalScope(session.environment), Installer::Access::Read);
  std::vector<Named> named;
  std::erase_if(switches.names, [&](const std::string& name) {
    std::vector<Named> found = isUnknown(name) ? lookUp(global, name) : std::vector<Named>();
    // Its switches can outlive a global plugin.
    if (const auto* left = findNamed(project.state().switchedOff, name);
        left != nullptr && found.empty() && isUnknown(name)) {
      found.push_back({left});
    }
    append(named, found);
    return !found.empty();
  });
  session.useScope(project.files());
  for (const auto& [plugin, parts] : partsOf(named, switches)) {
    request.selections.push_back(
        Selection::keeping(switchedInProject(project, *plugin, parts, switches, request.warnings)));
  }
}

}  // namespace

void selectSwitches(Workspace& workspace, SwitchRequest& switches, Request& request) {
  // A mistyped agent is an error even where no part could show it.
  expandAgents(switches.agents, workspace.scope(), workspace.session().environment);
  selectGlobalOnes(workspace, switches, request);
  std::vector<Named> all = requireNamed(workspace, switches.names, switches.skills);
  if (request.isPersonal) {
    all = selectPersonalSwitches(workspace, all, switches, request);
  }
  for (const auto& [plugin, named] : partsOf(all, switches)) {
    if (switches.enable && workspace.switches().contains(plugin->id) && plugin->owner != Owner::Personal) {
      request.warnings.push_back(
          fmt::format("your own switches of {0} still count; `skills enable --local {0}` turns it on for you",
                      shellQuote(plugin->id)));
    }
    LockedPlugin copy = *plugin;
    std::vector<std::string> notes;
    bool isHeld = false;
    for (const std::size_t index : named) {
      Part& part = copy.parts[index];
      const std::vector<std::string> holders = namedHolders(*plugin, part, switches);
      isHeld = isHeld || part.isSkill() || !holders.empty();
      if (part.isSkill()) {
        switchSkill(workspace, *plugin, part, switches, notes, request.warnings);
      } else {
        setSwitch(part, holders, switches);
      }
    }
    if (!isHeld) {
      throw Error(ExitCode::Refused,
                  fmt::format("{} has nothing for {}", plugin->name, join(switches.agents, ", ")),
                  "`skills list` shows which agents have what");
    }
    requireFolderOn(copy);
    if (copy.parts != plugin->parts || plugin->owner != Owner::OtherTool) {
      request.selections.emplace_back(Selection::keeping(std::move(copy))).notes = std::move(notes);
    }
  }
}

std::vector<std::string> overruledSwitches(const Workspace& workspace, const SwitchRequest& request) {
  const Environment& environment = workspace.session().environment;
  std::map<std::string, std::set<std::string>> foldersByAgent;
  for (const auto& [plugin, named] :
       request.manual ? NamedParts()
                      : partsOf(requireNamed(workspace, request.names, request.skills), request)) {
    for (const std::size_t index : named) {
      const Part& skill = plugin->parts[index];
      if (!skill.isSkill()) {
        break;
      }
      for (const std::string& agent :
           request.agents.empty() ? skill.agents : agentsToSwitch(workspace, skill, request)) {
        foldersByAgent[agent].insert(skill.name);
      }
    }
  }
  AgentSurvey survey(environment);
  std::vector<std::string> sentences;
  for (const auto& [agent, folders] : foldersByAgent) {
    const AgentView view = survey.viewOf(agent);
    for (const SeenSkill& skill : view.skills) {
      if (!folders.contains(skill.path.fileName())) {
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
