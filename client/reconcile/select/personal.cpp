#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/agents/destinations.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/select/select.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

void chooseManual(PersonalSwitches& switches, const Named& named, bool isManual) {
  for (const Part& part : named.part == nullptr ? std::span(named.plugin->parts) : std::span(named.part, 1)) {
    if (!isManual) {
      switches.manual.erase(keyOf(part));
    } else if (part.isSkill() || named.part != nullptr) {
      switches.manual.insert(keyOf(part));
    }
  }
}

void choose(PersonalSwitches& switches, const Named& named, const std::string& agent, bool isOn) {
  const std::string key = named.part == nullptr ? PersonalSwitches::all : keyOf(*named.part);
  switches.clear(key, agent);
  const auto isOff = [&](const Part& part) {
    const std::vector<std::string> off = agentsWithItOff(*named.plugin, part, switches);
    return (named.part == nullptr || &part == named.part) &&
           (agent == PersonalSwitches::all ? !off.empty() : contains(off, agent));
  };
  // What is on anyway goes on following the team.
  if (!isOn || std::ranges::any_of(named.plugin->parts, isOff)) {
    switches.choices[key][agent] = isOn;
  }
}

void requireAnyEffect(const LockedPlugin& plugin, const std::vector<Named>& named,
                      const std::vector<std::string>& agents, const std::vector<Omission>& unmet) {
  std::set<std::pair<std::string, std::string>> failures;
  for (const Omission& each : unmet) {
    failures.emplace(each.agent, each.what);
  }
  std::vector<std::string> labels;
  for (const auto& [owner, part] :
       filtered(named, [&](const Named& each) { return each.plugin == &plugin; })) {
    if (part == nullptr) {
      return;
    }
    for (const std::string& agent : holdersOf(plugin, *part)) {
      if (contains(agents, agent) || contains(agents, PersonalSwitches::all)) {
        if (!failures.contains({agent, kindOf(*part).label(*part)})) {
          return;
        }
        addOnce(labels, kindOf(*part).label(*part));
      }
    }
  }
  if (!labels.empty()) {
    throw Error(
        ExitCode::Refused,
        fmt::format("no agent can switch this of {} for you alone: {}", plugin.id, foldedList(labels, 5)),
        "leave out --local to switch it for the team, or name the whole plugin");
  }
}

}  // namespace

std::vector<Named> selectPersonalSwitches(Workspace& workspace, const std::vector<Named>& named,
                                          const SwitchRequest& switches, Request& request) {
  const bool isForAll = switches.agents.empty() || contains(switches.agents, "*");
  const std::vector<std::string> agents =
      isForAll ? std::vector<std::string>{PersonalSwitches::all}
               : expandAgents(switches.agents, workspace.scope(), workspace.session().environment);
  std::vector<Named> own;
  std::map<const LockedPlugin*, PersonalSwitches> changed;
  std::map<const LockedPlugin*, std::vector<std::string>> labels;
  for (const Named& each : named) {
    const LockedPlugin& plugin = *each.plugin;
    if (plugin.owner == Owner::Personal) {
      own.push_back(each);
      continue;
    }
    if (!isForAll && std::ranges::find_first_of(plugin.agents, agents) == plugin.agents.end()) {
      throw Error(ExitCode::Refused, fmt::format("{} has nothing for {}", plugin.name, join(agents, ", ")),
                  "`skills list` shows which agents have what");
    }
    if (!changed.contains(&plugin) && workspace.switches().contains(plugin.id)) {
      changed[&plugin] = workspace.switches().at(plugin.id);
    }
    PersonalSwitches& chosen = changed[&plugin];
    for (const std::string& agent : agents) {
      if (switches.enable || !switches.manual) {
        choose(chosen, each, agent, switches.enable);
      }
    }
    if (switches.enable || switches.manual) {
      chooseManual(chosen, each, switches.manual);
    }
    labels[&plugin].push_back(each.part == nullptr ? plugin.name : kindOf(*each.part).label(*each.part));
  }
  for (auto& [plugin, chosen] : changed) {
    workspace.setSwitches(plugin->id, std::move(chosen));
    if (workspace.doesWithout(*plugin)) {
      workspace.session().user.note(plugin->id + " is off for you, so it will not be installed.");
      continue;
    }
    const std::vector<Omission> unmet = workspace.unmetWishesOf(*plugin);
    requireAnyEffect(*plugin, named, agents, unmet);
    const bool isOne = labels.at(plugin).size() == 1;
    keptIn(request, *plugin)
        .notes.push_back(fmt::format("{} {} {} for you{}, and {} for the team",
                                     foldedList(labels.at(plugin), 5), isOne ? "is" : "are",
                                     switches.manual   ? "kept to explicit calls"
                                     : switches.enable ? "on"
                                                       : "off",
                                     unmet.empty() ? "" : " where an agent allows that",
                                     isOne ? "stays as it is" : "stay as they are"));
  }
  return own;
}

}  // namespace skills
