#include <fmt/format.h>

#include "client/agents/destinations.hpp"
#include "client/commands/command.hpp"
#include "client/operations/session.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

struct AgentRow {
  const Agent* agent;
  bool detected;
  std::optional<fs::path> globalFolder;
};

std::vector<AgentRow> chooseAgentRows(const Environment& environment, const Arguments& arguments) {
  const auto& keys = arguments.values("AGENT");
  std::vector<const Agent*> named;
  named.reserve(keys.size());
  for (const auto& key : keys) {
    named.push_back(&requireAgent(key));
  }
  const Scope global = globalScope(environment);
  const Scope nearest = findProjectScope(environment).value_or(global);
  std::vector<AgentRow> rows;
  for (const Agent& agent : agentTable()) {
    const bool detected = isAgentDetected(agent, nearest, environment);
    if ((named.empty() || contains(named, &agent)) && (detected || !arguments.has("detected"))) {
      rows.push_back({&agent, detected, destinationOf(agent.key, global, environment)});
    }
  }
  return rows;
}

Json agentsAsJson(const std::vector<AgentRow>& rows) {
  Json list = Json::array();
  for (const auto& [agent, detected, globalFolder] : rows) {
    list.push_back({{"key", agent->key},
                    {"name", agent->name},
                    {"detected", detected},
                    {"projectFolder", agent->projectFolder.empty() ? Json() : Json(agent->projectFolder)},
                    {"globalFolder", globalFolder ? Json(globalFolder->string()) : Json()}});
  }
  return list;
}

Table agentsAsTable(const std::vector<AgentRow>& rows, Environment environment) {
  // Folders at home should read "~/…" even when the command runs there.
  environment.workingFolder = "/nonexistent";
  const StyledText none = styled(Style::Faint, "-");
  Table table{.headings = {"  AGENT", "PROJECT FOLDER", "GLOBAL FOLDER"}};
  for (const auto& [agent, detected, globalFolder] : rows) {
    table.rows.push_back({styled(detected ? Style::Good : Style::Plain,
                                 fmt::format("{} {}", detected ? '*' : ' ', agent->key)),
                          agent->projectFolder.empty() ? none : agent->projectFolder,
                          globalFolder ? environment.display(*globalFolder) : none});
  }
  return table;
}

ExitCode runAgents(Session& session, const Arguments& arguments) {
  const auto rows = chooseAgentRows(session.environment, arguments);
  if (session.json) {
    session.terminal.json(agentsAsJson(rows));
  } else if (rows.empty()) {
    session.terminal.note("No agent was detected. `skills runtimes` lists all that `-a` can name.");
  } else {
    session.terminal.print(agentsAsTable(rows, session.environment));
    if (findIf(rows, [](const AgentRow& row) { return row.detected; }) != nullptr) {
      session.terminal.say(styled(Style::Faint, "* detected on this machine or in this project"));
    }
  }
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
