#include "tests/end-to-end/agents/real_agents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "support/json/json.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"
#include "tests/harness/locations.hpp"

namespace skills::test {
namespace {

std::string sortedWords(std::vector<std::string> names) {
  std::ranges::sort(names);
  return join(names, " ");
}

/// The scripts give the agent an empty environment, the home that they are passed, and no network.
std::string askOracle(const std::string& script, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), (sharedPath("oracles").value_or("") / script).string());
  const ProcessResult result =
      runProcess({.arguments = std::move(arguments), .environment = Environment::ofThisProcess()});
  EXPECT_EQ(result.exitCode, 0) << script << ": " << result.errors;
  const auto lines = splitLines(result.output);
  return sortedWords({lines.begin(), lines.end()});
}

}  // namespace

bool realAgentsAreAvailable() {
  return Environment::ofThisProcess().get("AGENTS_BIN") && sharedPath("oracles");
}

void shareAgentCaches(const Sandbox& sandbox) {
  static const TemporaryFolder shared(Environment::ofThisProcess().temporaryFolder(), "skills-agents-");
  createFolders(sandbox.home / ".cache");
  createLink(sandbox.home / ".cache" / "copilot", shared.path().string());
}

std::string skillsSeenBy(const RealAgent& agent, const Sandbox& sandbox, const Path& folder) {
  return askOracle(fmt::format("oracle-{}.sh", agent.program), {folder, sandbox.home});
}

std::string serversSeenBy(const RealAgent& agent, const Sandbox& sandbox) {
  return askOracle("oracle-mcp.sh", {std::string(agent.program), sandbox.project, sandbox.home});
}

std::string skillsListedFor(std::string_view runtime, const Sandbox& sandbox, const Path& folder) {
  const Outcome outcome = sandbox.runIn(folder, {"list", "-a", std::string(runtime), "--json"});
  EXPECT_THAT(outcome, Succeeds());
  std::vector<std::string> names;
  for (const Json& row : outcome.json()) {
    names.push_back(row.at("name"));
  }
  return sortedWords(std::move(names));
}

}  // namespace skills::test
