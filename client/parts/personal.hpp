#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "client/model/installation.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/model/personal_switches.hpp"
#include "client/model/scope.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// What decides how one user gets a plugin, where no tracked file may change on that account.
struct PersonalView {
  const PersonalSwitches& switches;
  /// No commit has the plugin's files, so they can be parked, or rendered for this user.
  bool ownsFiles = false;
  bool isInProfile = false;
  std::function<bool(const Path&)> isTracked;
  /// Whether a settings file cannot be on its way into a commit.
  std::function<bool(const Setting&)> isFree;
};

struct PersonalLayout {
  Installation installation;
  /// What an agent has no personal route for.
  std::vector<Omission> unmet;
};

/// `layOutParts` for a personal plugin, or for a team's plugin with personal switches.
PersonalLayout layOutPersonally(const LockedPlugin& plugin, std::span<const Part> parts,
                                const PersonalView& view, const Scope& scope, const Environment& environment);

/// The plugin with this user's switches in place of the team's. Empty if that gives the same files.
std::optional<LockedPlugin> withOwnChoices(const LockedPlugin& plugin, const PersonalSwitches& switches);
/// Equal for two plugins whose choices give the same files.
Digest digestOfChoices(const LockedPlugin& plugin);
/// Those that get the part, or would if it were on.
std::vector<std::string> holdersOf(const LockedPlugin& plugin, const Part& part);
/// The agents for which the part is off for this user.
std::vector<std::string> agentsWithItOff(const LockedPlugin& plugin, const Part& part,
                                         const PersonalSwitches& switches);

}  // namespace skills
