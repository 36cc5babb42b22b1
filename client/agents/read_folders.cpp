#include "client/agents/read_folders.hpp"

#include "client/agents/destinations.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// From the working folder up to the git root. Outside git, the working folder alone.
std::vector<fs::path> foldersUpToGitRoot(const Environment& environment) {
  std::vector<fs::path> chain{realPath(environment.workingFolder)};
  while (!statusOf(chain.back() / ".git").exists()) {
    if (!chain.back().has_relative_path()) {
      return {chain.front()};
    }
    chain.push_back(chain.back().parent_path());
  }
  return chain;
}

}  // namespace

std::vector<Scope> scopesAround(const Environment& environment) {
  std::vector<Scope> scopes{globalScope(environment)};
  if (const auto project = findProjectScope(environment)) {
    scopes.insert(scopes.begin(), *project);
  }
  return scopes;
}

std::vector<AgentFolder> destinationsAround(std::string_view agentKey, const Environment& environment) {
  std::vector<AgentFolder> folders;
  for (const Scope& scope : scopesAround(environment)) {
    if (const auto folder = destinationOf(agentKey, scope, environment)) {
      folders.push_back({*folder, scope.kind == Scope::Kind::Global});
    }
  }
  return folders;
}

std::vector<AgentFolder> skillsFoldersOf(std::string_view agentKey, const AgentSettings& settings,
                                         const Environment& environment) {
  const Agent& agent = requireAgent(agentKey);
  if (agent.reads.empty()) {
    return destinationsAround(agentKey, environment);
  }
  const std::vector<fs::path> chain = foldersUpToGitRoot(environment);
  std::vector<AgentFolder> folders;
  for (const ReadFolder& read : agent.reads) {
    if (environment.get(read.unlessVariable) || settings.value(read.unlessSetting) == true) {
      continue;
    }
    if (read.base == ReadFolder::Base::Machine) {
      folders.push_back({expandAgentPath(read.path, environment), true, read.hidden});
    }
    for (const fs::path& base : chain) {
      if (read.base == ReadFolder::Base::Parents ||
          (read.base == ReadFolder::Base::Root && base == chain.back()) ||
          (read.base == ReadFolder::Base::WorkingFolder && base == chain.front())) {
        folders.push_back({base / read.path, base == realPath(environment.home()), read.hidden});
      }
    }
  }
  if (const Json& more = settings.value(agent.foldersSetting); more.is_string()) {
    for (const std::string_view path : split(more.get_ref<const std::string&>(), ':')) {
      if (!path.empty()) {
        const bool fromHome = path.starts_with('~');
        folders.push_back({fromHome ? expandAgentPath(path, environment) : environment.resolve(path), true});
      }
    }
  }
  return folders;
}

}  // namespace skills
