#include "client/commands/command.hpp"
#include "client/present/setup.hpp"
#include "client/present/user_session.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

ExitCode runAgents(UserSession& session, const Arguments& arguments) {
  const Environment& environment = session.environment;
  const auto named =
      mapped(arguments.values("AGENT"), [](const auto& key) { return &requireAgent(agentKeyOf(key)); });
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
  return {.name = "runtimes",
          .summary = "List the agents that skills can be installed for, and their folders",
          .positionals = {anyNumberOf("AGENT", "Show only these", Completion::Agent)},
          .options = {flagOption("detected", "Show only those found on this machine or in this project"),
                      jsonOption()},
          .examples = {{"skills runtimes --detected", "See which agents `add` chooses by default"},
                       {"skills runtimes codex --json", "Get one agent's folders for a script"}},
          .run = runAgents};
}

}  // namespace skills
