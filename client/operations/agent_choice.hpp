#pragma once

#include <string>
#include <vector>

#include "client/operations/workspace.hpp"

namespace skills {

/// The agents for a command that names none: the project's defaults, the user's, the agent that runs this
/// program, those detected, or the usual pair. Empty in a `--dir` scope.
std::vector<std::string> defaultAgentsFor(const Workspace& workspace);
/// Lets the user tick agents, starting from `ticked`.
std::vector<std::string> pickAgents(const Workspace& workspace, const std::vector<std::string>& ticked);

}  // namespace skills
