#pragma once

#include <functional>
#include <span>
#include <vector>

#include "client/model/installation.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/model/personal_switches.hpp"
#include "client/model/scope.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// What decides how one user gets a plugin in a project, where no tracked file may change on that account.
struct PersonalView {
  PersonalSwitches switches;
  /// Git ignores the plugin's files, so they can be parked.
  bool ownsFiles = false;
  std::function<bool(const Path&)> isTracked;
};

struct PersonalLayout {
  Installation installation;
  /// What an agent has no personal route for.
  std::vector<Omission> unmet;
};

/// `layOutParts` for a personal plugin, or for a team's plugin with personal switches.
PersonalLayout layOutPersonally(const LockedPlugin& plugin, std::span<const Part> parts,
                                const PersonalView& view, const Scope& scope, const Environment& environment);

/// The agents for which the part is off for this user.
std::vector<std::string> agentsWithItOff(const LockedPlugin& plugin, const Part& part,
                                         const PersonalSwitches& switches);

}  // namespace skills
