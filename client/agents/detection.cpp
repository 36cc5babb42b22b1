#include <algorithm>

#include "client/agents/destinations.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"
#include "support/text/variables.hpp"

namespace skills {
namespace {

bool dependsOnPackage(const fs::path& project, std::string_view package) {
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

bool holds(std::string_view condition, const fs::path& project, const Environment& environment) {
  if (condition.starts_with("npm:")) {
    return dependsOnPackage(project, condition.substr(4));
  }
  const std::optional<fs::path> path = expandPath(condition, environment);
  try {
    return path && statusOfTarget(project / *path).exists();
  } catch (const Error&) {
    return false;  // Below a folder that this user may not enter.
  }
}

}  // namespace

bool isAgentDetected(const Agent& agent, const Scope& scope, const Environment& environment) {
  const fs::path& project = scope.kind == Scope::Kind::Project ? scope.root : environment.workingFolder;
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

}  // namespace skills
