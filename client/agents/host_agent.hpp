#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/agents/scopes.hpp"

namespace skills {

/// The agent key of the agent that started this process, "universal" for an unknown agent, or nothing.
/// Inside an agent nobody can answer a question, so `add`, `remove` and `sync` imply `--yes`.
std::optional<std::string> hostAgent(const Environment& environment);
/// What to install for when no agent is named: that agent and the shared folder. Empty outside an agent.
std::vector<std::string> hostAgentAgents(const Scope& scope, const Environment& environment);

}  // namespace skills
