#include <fmt/format.h>

#include <map>
#include <set>
#include <span>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/agents/loading.hpp"
#include "client/parts/folder/shown_parts.hpp"
#include "client/parts/hooks/hooks.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/skills/skill.hpp"
#include "client/reconcile/select/select.hpp"
#include "support/collections.hpp"
#include "support/text/glob.hpp"

namespace skills {
namespace {

/// By plugin, the positions of the named parts.
using NamedParts = std::map<const LockedPlugin*, std::set<std::size_t>>;

NamedParts partsOf(const std::vector<Named>& named, const SwitchRequest& request) {
  NamedParts parts;
  for (const auto& [plugin, part] : named) {
    if (part != nullptr) {
      parts[plugin].insert(static_cast<std::size_t>(part - plugin->parts.data()));
      continue;
    }
    for (std::size_t index = 0; index < plugin->parts.size(); ++index) {
      if (plugin->parts[index].isSkill() || request.enable || !request.manual) {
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

void switchManual(const Workspace& workspace, const LockedPlugin& plugin, Part& part,
                  const SwitchRequest& request, std::vector<std::string>& notes) {
  if ((request.enable || request.manual) && part.manual != request.manual) {
    requireOwnFiles(workspace, plugin, part);
    part.manual = request.manual;
    notes.push_back(kindOf(part).label(part) +
                    (part.manual ? " is kept to explicit calls" : " is offered to the model again"));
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
  const bool wasManual = skill.manual;
  switchManual(workspace, plugin, skill, request, notes);
  if (skill.manual != wasManual && !request.agents.empty() && agents != skill.agents) {
    warnings.push_back(fmt::format(
        "explicit calls are set in the files of {}, so this holds for all of its agents", skill.name));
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

/// A link shows the working copy, with all that it runs.
void requireNoLink(const LockedPlugin& plugin) {
  for (const Part& part : plugin.parts) {
    if (plugin.link && part.needsConsent() && (!part.offEvents.empty() || isOffAlone(plugin, part)) &&
        (plugin.isIntact() || part.isHooks())) {
      throw Error(ExitCode::Refused,
                  fmt::format("{} is a link to your working copy, so Claude Code cannot do without its {}",
                              plugin.name, kindOf(part).label(part)),
                  "turn off the whole plugin, or add it without --link");
    }
  }
}

/// The project's record of a global plugin, which holds only the parts that are off there.
LockedPlugin switchedInProject(const Workspace& project, const LockedPlugin& global,
                               const std::set<std::size_t>& named, const SwitchRequest& switches,
                               Request& request) {
  LockedPlugin plugin = global;
  plugin.id = global.owner == Owner::Global ? global.id : "global:" + global.id;
  plugin.owner = Owner::Global;
  plugin.dependencies.clear();
  const Selection* earlier =
      findIf(request.selections, [&](const Selection& each) { return each.key == plugin.id; });
  const LockedPlugin* recorded =
      earlier != nullptr
          ? &earlier->kept.value()
          : findIf(project.state().switchedOff, [&](const auto& each) { return each.id == plugin.id; });
  std::map<std::string, std::vector<std::string>> stayingOn;
  for (std::size_t index = 0; index < plugin.parts.size(); ++index) {
    Part& part = plugin.parts[index];
    const Part* before = recorded == nullptr ? nullptr : recorded->find(part.kind, part.name);

    part.disabled.clear();
    part.manual = named.contains(index) ? switches.manual : before != nullptr && before->manual;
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
    // Here a part is manual for the agents that have it in `disabled`.
    if (part.manual && named.contains(index)) {
      part.disabled.clear();
    }
    setSwitch(part, agents, {.enable = switches.enable && !switches.manual});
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
    request.warnings.push_back(
        fmt::format("{} cannot turn these off for one project: {}", agent, foldedList(parts, 5)));
  }
  return plugin;
}

/// Takes from `switches` the names that only the global scope knows, and switches those in the project.
void selectGlobalOnes(const Workspace& project, SwitchRequest& switches, Request& request) {
  const auto isUnknown = [&](const std::string& name) { return lookUpAll(project, name).empty(); };
  if (!project.scope().isProject() || std::ranges::none_of(switches.names, isUnknown)) {
    return;
  }
  Session& session = project.session();
  const Workspace global(session, globalScope(session.environment), Installer::Access::Read);
  std::vector<Named> named;
  std::erase_if(switches.names, [&](const std::string& name) {
    std::vector<Named> found = isUnknown(name) ? lookUpAll(global, name) : std::vector<Named>();
    // Its switches can outlive a global plugin.
    if (const auto* left = findNamed(project.state().switchedOff, name);
        left != nullptr && found.empty() && isUnknown(name)) {
      found.push_back({left});
    }
    append(named, found);
    return !found.empty();
  });
  session.useScope(project.files());
  switchInProject(project, named, switches, request);
}

/// Takes from `switches` the names such as "kit:hooks/Stop", and switches the hooks of those events.
void selectEvents(const Workspace& workspace, SwitchRequest& switches, Request& request) {
  constexpr std::string_view lead = ":hooks/";
  std::erase_if(switches.names, [&](const std::string& name) {
    const std::size_t start = name.rfind(lead);
    if (start == std::string::npos || name.ends_with("/all") || name.ends_with("/*")) {
      return false;
    }
    const std::string pattern = name.substr(start + lead.size());
    const std::vector<Named> found = lookUpAll(workspace, name.substr(0, start + lead.size() - 1));
    std::vector<std::string> known;
    bool isMatched = false;
    for (const auto& [plugin, hooks] : found) {
      if (!namesNoAgent(switches) || switches.manual ||
          (request.isPersonal && plugin->owner != Owner::Personal)) {
        throw Error(ExitCode::Refused,
                    "the hooks of one event are on or off for everyone who has their plugin",
                    fmt::format("leave out -a, --local and --manual, or name {}:hooks", plugin->name));
      }
      Selection& selection = keptIn(request, *plugin);
      std::vector<std::string>& off =
          selection.kept.value().parts.at(static_cast<std::size_t>(hooks - plugin->parts.data())).offEvents;
      append(known, eventsOf(*plugin));
      for (const std::string& event : eventsOf(*plugin)) {
        if (matchesGlob(pattern, event)) {
          isMatched = true;
          std::erase(off, event);
          append(off, switches.enable ? std::vector<std::string>() : std::vector{event});
          selection.notes.push_back(
              printableLine(fmt::format("its hooks are {} at {}", switches.enable ? "on" : "off", event)));
        }
      }
      std::ranges::sort(off);
    }
    if (!isMatched && !found.empty()) {
      throw Error(ExitCode::Refused,
                  fmt::format("{} has no hook for the event {}", name.substr(0, start), pattern),
                  known.empty()
                      ? "run `skills install` first"
                      : printableLine(didYouMean(pattern, known) + "it has hooks for: " + join(known, ", ")));
    }
    return isMatched;
  });
}

bool canBeManual(const Named& named) {
  return named.part == nullptr || named.part->isSkill() || named.part->kind == Part::Kind::Command;
}

std::vector<Named> requireSwitched(const Workspace& workspace, const SwitchRequest& switches) {
  std::vector<Named> named = requireNamed(workspace, {}, switches.skills);
  for (const std::string& name : switches.names) {
    const std::vector<Named> found = lookUpAll(workspace, name);
    if (found.empty()) {
      throw notInstalled(workspace, name);
    }
    if (switches.manual && std::ranges::none_of(found, canBeManual)) {
      throw Error(ExitCode::Refused,
                  "only a skill or a command can be kept to explicit calls, and " + name + " is neither",
                  "leave out --manual");
    }
    append(named, filtered(found, [&](const Named& each) { return !switches.manual || canBeManual(each); }));
  }
  return named;
}

void warnOfUnchosen(const Workspace& workspace, const std::vector<Named>& named, Request& request) {
  for (const auto& [plugin, part] : named) {
    if (workspace.isUnchosen(plugin->id, part)) {
      addOnce(request.warnings,
              fmt::format("{} stays off while it is in no chosen profile; `skills profile{}` lists them",
                          part == nullptr ? plugin->name : kindOf(*part).label(*part), scopeFlag(workspace)));
    }
  }
}

}  // namespace

Selection& keptIn(Request& request, const LockedPlugin& plugin) {
  Selection* known =
      findIf(request.selections, [&](const Selection& each) { return each.key == plugin.id && each.kept; });
  return known != nullptr ? *known : request.selections.emplace_back(Selection::keeping(plugin));
}

void switchInProject(const Workspace& project, const std::vector<Named>& named, const SwitchRequest& switches,
                     Request& request) {
  for (const auto& [plugin, parts] : partsOf(named, switches)) {
    const LockedPlugin switched = switchedInProject(project, *plugin, parts, switches, request);
    keptIn(request, switched) = Selection::keeping(switched);
  }
}

void selectSwitches(Workspace& workspace, SwitchRequest& switches, Request& request) {
  // A mistyped agent is an error even where no part could show it.
  expandAgents(switches.agents, workspace.scope(), workspace.session().environment);
  selectEvents(workspace, switches, request);
  selectGlobalOnes(workspace, switches, request);
  switchNamed(workspace, requireSwitched(workspace, switches), switches, request);
}

void switchNamed(Workspace& workspace, std::vector<Named> all, const SwitchRequest& switches,
                 Request& request) {
  if (switches.enable) {
    warnOfUnchosen(workspace, all, request);
  }
  if (request.isPersonal) {
    all = selectPersonalSwitches(workspace, all, switches, request);
  }
  for (const auto& [plugin, named] : partsOf(all, switches)) {
    if (switches.enable && workspace.switches().contains(plugin->id) && plugin->owner != Owner::Personal) {
      request.warnings.push_back(
          fmt::format("your own switches of {0} still count; `skills enable --local {0}` turns it on for you",
                      shellQuote(plugin->id)));
    }
    Selection& selection = keptIn(request, *plugin);
    LockedPlugin& copy = selection.kept.value();
    std::vector<std::string>& notes = selection.notes;
    bool isHeld = false;
    for (const std::size_t index : named) {
      Part& part = copy.parts[index];
      const std::vector<std::string> holders = namedHolders(*plugin, part, switches);
      isHeld = isHeld || part.isSkill() || !holders.empty();
      if (part.isSkill()) {
        switchSkill(workspace, *plugin, part, switches, notes, request.warnings);
      } else {
        setSwitch(part, holders, switches);
        if (switches.enable && namesNoAgent(switches)) {
          part.offEvents.clear();
        }
        if (part.kind == Part::Kind::Command &&
            (part.manual || contains(all, Named{plugin, &plugin->parts[index]}))) {
          switchManual(workspace, *plugin, part, switches, notes);
        }
      }
    }
    if (!isHeld) {
      throw Error(ExitCode::Refused,
                  fmt::format("{} has nothing for {}", plugin->name, join(switches.agents, ", ")),
                  "`skills list` shows which agents have what");
    }
    requireFolderOn(copy);
    requireNoLink(copy);
    if (copy.parts == plugin->parts && plugin->owner == Owner::OtherTool) {
      request.selections.pop_back();
    }
  }
}

std::vector<std::string> overruledSwitches(const Workspace& workspace, const SwitchRequest& request) {
  const Environment& environment = workspace.session().environment;
  std::map<std::string, std::set<std::string>> foldersByAgent;
  for (const auto& [plugin, named] :
       request.manual ? NamedParts() : partsOf(requireSwitched(workspace, request), request)) {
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
    const AgentView view = survey.skillsOf(agent);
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
