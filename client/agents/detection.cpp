#include <algorithm>
#include <array>

#include "client/agents/destinations.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"
#include "support/text/variables.hpp"

namespace skills {
namespace {

bool dependsOnPackage(const Path& project, std::string_view package) {
  const JsonOrigin origin{"package.json"};
  const auto bytes = readFileIfExists(project / origin.name, limits::manifestBytes.value);
  try {
    const Json document = parseEditedJson(bytes.value_or("{}"), origin);
    const JsonReader manifest(document, origin);
    return std::ranges::any_of(std::array{"dependencies", "devDependencies"}, [&](std::string_view list) {
      const std::optional<JsonReader> packages = manifest.find(list);
      return packages && packages->find(package);
    });
  } catch (const Error&) {
    return false;  // Not a package.json that an agent could use.
  }
}

bool holds(std::string_view condition, const Path& project, const Environment& environment) {
  if (condition.starts_with("npm:")) {
    return dependsOnPackage(project, condition.substr(4));
  }
  const std::optional<Path> path = expandPath(condition, environment);
  try {
    return path && statusOfTarget(project / *path).exists();
  } catch (const Error&) {
    return false;  // Below a folder that this user may not enter.
  }
}

using Names = std::pair<std::string_view, std::string_view>;

/// A variable, and the agent that sets it. The first one set wins. None may be one that a person's own shell
/// has.
constexpr std::array<Names, 11> markers{{{"CURSOR_AGENT", "cursor"},
                                         {"GEMINI_CLI", "gemini-cli"},
                                         {"CODEX_SANDBOX", "codex"},
                                         {"CODEX_CI", "codex"},
                                         {"CODEX_THREAD_ID", "codex"},
                                         {"ANTIGRAVITY_AGENT", "antigravity"},
                                         {"AUGMENT_AGENT", "augment"},
                                         {"OPENCODE_CLIENT", "opencode"},
                                         {"CLAUDECODE", "claude-code"},
                                         {"CLAUDE_CODE", "claude-code"},
                                         {"COPILOT_CLI", "github-copilot"}}};

/// What agents call themselves in `AI_AGENT`, where that is not their agent's key.
constexpr std::array<Names, 6> otherNames{{{"cursor-cli", "cursor"},
                                           {"claude", "claude-code"},
                                           {"cowork", "claude-code"},
                                           {"gemini", "gemini-cli"},
                                           {"augment-cli", "augment"},
                                           {"github-copilot-cli", "github-copilot"}}};

/// The value may go on with a version: "claude-code_2-1-0_agent", "codex@1.2".
std::string agentNamed(std::string_view value) {
  const std::string name = lowerAscii(value.substr(0, value.find_first_of("_@/ ")));
  if (const Names* other = findIf(otherNames, [&](const Names& names) { return names.first == name; })) {
    return std::string(other->second);
  }
  return findAgent(name) != nullptr ? name : "universal";
}

}  // namespace

bool isAgentDetected(const Agent& agent, const Scope& scope, const Environment& environment) {
  const Path& project = scope.kind == Scope::Kind::Project ? scope.root : environment.workingFolder;
  const auto allHold = [&](std::string_view conditions) {
    return std::ranges::all_of(split(conditions, '&'), [&](std::string_view condition) {
      return holds(condition, project, environment);
    });
  };
  return !agent.detection.empty() && std::ranges::any_of(split(agent.detection, '|'), allHold);
}

std::vector<std::string> detectedAgents(const Scope& scope, const Environment& environment) {
  std::vector<std::string> keys;
  for (const Agent& agent : agentTable()) {
    if (isAgentDetected(agent, scope, environment) && destinationOf(agent.key, scope, environment)) {
      keys.emplace_back(agent.key);
    }
  }
  return keys;
}

std::optional<std::string> hostAgent(const Environment& environment) {
  if (const auto name = environment.get("AI_AGENT")) {
    return agentNamed(*name);
  }
  if (environment.get("CURSOR_EXTENSION_HOST_ROLE") == "agent-exec") {
    return "cursor";
  }
  if (const Names* marker =
          findIf(markers, [&](const Names& names) { return environment.get(names.first).has_value(); })) {
    return std::string(marker->second);
  }
  return isReachable("/opt/.devin") ? std::optional<std::string>("universal") : std::nullopt;
}

std::vector<std::string> agentsForHost(const Scope& scope, const Environment& environment) {
  const auto agent = hostAgent(environment);
  if (!agent || scope.kind == Scope::Kind::Directory) {
    return {};
  }
  std::vector<std::string> agents = defaultAgentPair(scope);
  std::erase(agents, "claude-code");
  if (*agent != "universal" && destinationOf(*agent, scope, environment)) {
    addOnce(agents, *agent);
  }
  sortAgents(agents);
  return agents;
}

}  // namespace skills
