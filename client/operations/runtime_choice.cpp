#include "client/operations/runtime_choice.hpp"

#include <algorithm>

#include "client/installer/runtimes.hpp"
#include "client/peer/host_agent.hpp"
#include "support/collections.hpp"

namespace skills {

std::vector<std::string> defaultRuntimesFor(const Workspace& workspace) {
  Session& session = workspace.session();
  const Scope& scope = workspace.scope();
  if (scope.kind == Scope::Kind::Directory) {
    return {};
  }
  std::vector<std::string> keys;
  if (const Manifest* manifest = session.manifest()) {
    keys = manifest->defaultRuntimes();
  }
  if (keys.empty()) {
    keys = session.sources().config().defaultRuntimes;
  }
  if (keys.empty()) {
    keys = hostAgentRuntimes(scope, session.environment);
  }
  keys = expandRuntimes(keys, scope, session.environment);
  std::erase_if(keys,
                [&](const std::string& key) { return !destinationOf(key, scope, session.environment); });
  return keys.empty() ? fallbackRuntimes(scope, session.environment) : keys;
}

std::vector<std::string> pickRuntimes(const Workspace& workspace, const std::vector<std::string>& ticked) {
  const Environment& environment = workspace.session().environment;
  std::vector<std::string> keys = ticked;
  for (const Runtime& runtime : runtimeTable()) {
    addOnce(keys, std::string(runtime.key));
  }
  std::vector<std::string> offered;
  std::vector<Choice> choices;
  for (const std::string& key : keys) {
    if (const auto folder = destinationOf(key, workspace.scope(), environment)) {
      offered.push_back(key);
      choices.push_back(
          {std::string(requireRuntime(key).name), environment.display(*folder), contains(ticked, key)});
    }
  }
  std::vector<std::string> picked;
  for (const std::size_t position :
       workspace.session().terminal.pickMany("Install for which agents?", choices)) {
    picked.push_back(offered[position]);
  }
  sortRuntimes(picked);
  return picked;
}

}  // namespace skills
