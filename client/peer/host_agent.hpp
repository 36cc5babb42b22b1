#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/installer/scope.hpp"

namespace skills {

/// The runtime key of the agent that started this process, "universal" for an unknown agent, or nothing.
/// Inside an agent nobody can answer a question, so `add`, `remove` and `sync` imply `--yes`.
std::optional<std::string> hostAgent(const Environment& environment);
/// What to install for when no runtime is named: that agent and the shared folder. Empty outside an agent.
std::vector<std::string> hostAgentRuntimes(const Scope& scope, const Environment& environment);

}  // namespace skills
