#pragma once

#include "client/agents/loading.hpp"
#include "client/ui/terminal.hpp"

namespace skills {

/// What the agent loads and at what cost, then what it finds and does not load.
void printAgentView(Terminal& terminal, const Environment& environment, const AgentView& view);

}  // namespace skills
