#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/select/select.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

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

}  // namespace

std::vector<Named> selectPersonalSwitches(Workspace& workspace, const std::vector<Named>& named,
                                          const SwitchRequest& switches, Request& request) {
  const bool isForAll = switches.agents.empty() || contains(switches.agents, "*");
  const std::vector<std::string> agents =
      isForAll ? std::vector<std::string>{PersonalSwitches::all}
               : expandAgents(switches.agents, workspace.scope(), workspace.session().environment);
  std::vector<Named> own;
  for (const Named& each : named) {
    const LockedPlugin& plugin = *each.plugin;
    if (plugin.owner == Owner::Personal) {
      own.push_back(each);
      continue;
    }
    if (switches.manual) {
      throw Error(ExitCode::Refused,
                  fmt::format("--manual changes the files of {}, which are the team's", plugin.id),
                  "leave out --local, or --manual");
    }
    if (!isForAll && std::ranges::find_first_of(plugin.agents, agents) == plugin.agents.end()) {
      throw Error(ExitCode::Refused, fmt::format("{} has nothing for {}", plugin.name, join(agents, ", ")),
                  "`skills list` shows which agents have what");
    }
    for (const std::string& agent : agents) {
      choose(workspace.switches()[plugin.id], each, agent, switches.enable);
    }
    if (workspace.doesWithout(plugin)) {
      workspace.session().user.note(plugin.id + " is off for you, so it will not be installed.");
      continue;
    }
    if (!contains(mapped(request.selections, &Selection::key), plugin.id)) {
      request.selections.push_back(Selection::keeping(plugin));
    }
    Selection& selection =
        *findIf(request.selections, [&](const Selection& one) { return one.key == plugin.id; });
    selection.notes.push_back(
        fmt::format("{} is {} for you, and stays as it is for the team",
                    each.part == nullptr ? plugin.name : kindOf(*each.part).label(*each.part),
                    switches.enable ? "on" : "off"));
  }
  return own;
}

}  // namespace skills
