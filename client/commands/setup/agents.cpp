#include "client/agents/destinations.hpp"
#include "client/commands/command.hpp"
#include "client/operations/session.hpp"
#include "client/present/setup.hpp"
#include "support/collections.hpp"
#include "support/mapped.hpp"

namespace skills {
namespace {

ExitCode runAgents(Session& session, const Arguments& arguments) {
  const Environment& environment = session.environment;
  const auto named = mapped(arguments.values("AGENT"), [](const auto& key) { return &requireAgent(key); });
  const Scope global = globalScope(environment);
  const Scope nearest = findProjectScope(environment).value_or(global);
  std::vector<AgentRow> rows;
  for (const Agent& agent : agentTable()) {
    const bool detected = isAgentDetected(agent, nearest, environment);
    if ((named.empty() || contains(named, &agent)) && (detected || !arguments.has("detected"))) {
      rows.push_back({&agent, detected, destinationOf(agent.key, global, environment)});
    }
  }
  presentAgents(session.terminal, environment, rows);
  return ExitCode::Success;
}

}  // namespace

Command agentsCommand() {
  return {
      .spec = {.name = "runtimes",
               .summary = "List the agents that skills can be installed for, and their folders",
               .positionals = {{.name = "AGENT",
                                .count = PositionalSpec::Count::Any,
                                .help = "Show only these",
                                .completion = Completion::Agent}},
               .options = {flagOption("detected", "Show only those found on this machine or in this project"),
                           jsonOption()},
               .examples = {{"skills runtimes --detected", "See which agents `add` chooses by default"},
                            {"skills runtimes codex --json", "Get one agent's folders for a script"}}},
      .run = runAgents,
  };
}

}  // namespace skills
