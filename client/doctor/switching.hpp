#pragma once

#include <string>
#include <vector>

#include "client/operations/change.hpp"

namespace skills {

struct SwitchRequest {
  bool enable = false;
  /// Leaves the skills on, but keeps them to explicit calls.
  bool manual = false;
  /// Plugins, sources or skills.
  std::vector<std::string> names;
  /// Skills, even where a plugin has that name.
  std::vector<std::string> skills;
  /// Empty means all that each skill is installed for.
  std::vector<std::string> agents;
};

/// Puts the switched families in the change. Throws `Refused` for a name that is not installed, or a switch
/// that would take the skill from an agent that was not named.
void switchSkills(Change& change, const SwitchRequest& request);

/// For after the change: a sentence for each agent whose other settings overrule what was asked.
std::vector<std::string> overruledSwitches(const Change& change, const SwitchRequest& request);

}  // namespace skills
