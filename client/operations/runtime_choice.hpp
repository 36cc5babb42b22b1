#pragma once

#include <string>
#include <vector>

#include "client/operations/workspace.hpp"

namespace skills {

/// The runtimes for a command that names none: the project's defaults, the user's, the agent that runs this
/// program, those detected, or the usual pair. Empty in a `--dir` scope.
std::vector<std::string> defaultRuntimesFor(const Workspace& workspace);
/// Lets the user tick runtimes, starting from `ticked`.
std::vector<std::string> pickRuntimes(const Workspace& workspace, const std::vector<std::string>& ticked);

}  // namespace skills
