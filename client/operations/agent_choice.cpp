#include "client/operations/agent_choice.hpp"

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/agents/host_agent.hpp"
#include "support/collections.hpp"

namespace skills {

std::vector<std::string> defaultAgentsFor(const Workspace& workspace) {
  Session& session = workspace.session();
  const Scope& scope = workspace.scope();
  if (scope.kind == Scope::Kind::Directory) {
    return {};
  }
  std::vector<std::string> keys;
  if (const Manifest* manifest = session.manifest()) {
    keys = manifest->defaultAgents();
  }
  if (keys.empty()) {
    keys = session.sources().config().defaultAgents;
  }
  if (keys.empty()) {
    keys = hostAgentAgents(scope, session.environment);
  }
  keys = expandAgents(keys, scope, session.environment);
  std::erase_if(keys,
                [&](const std::string& key) { return !destinationOf(key, scope, session.environment); });
  return keys.empty() ? fallbackAgents(scope, session.environment) : keys;
}

std::vector<std::string> pickAgents(const Workspace& workspace, const std::vector<std::string>& ticked) {
  const Environment& environment = workspace.session().environment;
  std::vector<std::string> keys = ticked;
  for (const Agent& agent : agentTable()) {
    addOnce(keys, std::string(agent.key));
  }
  std::vector<std::string> offered;
  std::vector<Choice> choices;
  for (const std::string& key : keys) {
    if (const auto folder = destinationOf(key, workspace.scope(), environment)) {
      offered.push_back(key);
      choices.push_back(
          {std::string(requireAgent(key).name), environment.display(*folder), contains(ticked, key)});
    }
  }
  std::vector<std::string> picked;
  for (const std::size_t position :
       workspace.session().terminal.pickMany("Install for which agents?", choices)) {
    picked.push_back(offered[position]);
  }
  sortAgents(picked);
  return picked;
}

}  // namespace skills
