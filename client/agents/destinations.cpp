#include "client/agents/destinations.hpp"

#include <fmt/format.h>

#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/files/file_moves.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Path globalDestination(const Agent& agent, const Path& home, const Environment& environment) {
  const auto atHome = [&](std::string_view path) { return home / path.substr(2); };
  if (agent.globalPrefix.empty()) {
    return atHome(agent.globalFolder);
  }
  const std::vector<std::string_view> rule = split(agent.globalPrefix, '=');
  const std::vector<std::string_view> prefixes = split(rule.at(1), ',');
  const std::string_view rest = std::string_view(agent.globalFolder).substr(prefixes.front().size() + 1);
  if (rule.front() == "first-existing") {
    const auto* existing =
        findIf(prefixes, [&](std::string_view prefix) { return statusOfTarget(atHome(prefix)).exists(); });
    return atHome(existing != nullptr ? *existing : prefixes.front()) / rest;
  }
  return environment.absolutePath(rule.front()).value_or(atHome(prefixes.front())) / rest;
}

}  // namespace

std::vector<Path> foldersUpToGitRoot(const Path& folder) {
  std::vector<Path> chain{realPath(folder)};
  while (!statusOf(chain.back() / ".git").exists()) {
    if (!chain.back().isBelowRoot()) {
      return {chain.front()};
    }
    chain.push_back(chain.back().parent());
  }
  return chain;
}

std::optional<Scope> findProjectScope(const Environment& environment) {
  std::optional<Path> nearest;
  for (Path folder = realPath(environment.workingFolder);; folder = folder.parent()) {
    const auto holds = [&](const char* name) { return statusOf(folder / name).exists(); };
    if (holds(".git")) {
      return Scope{Scope::Kind::Project, nearest.value_or(folder)};
    }
    if (!nearest && (holds("skills.json") || holds("skills-lock.json"))) {
      nearest = folder;
    }
    if (!folder.isBelowRoot()) {
      return std::nullopt;
    }
  }
}

Scope requireProjectScope(const Environment& environment) {
  if (std::optional<Scope> scope = findProjectScope(environment)) {
    return *scope;
  }
  throw Error(
      ExitCode::Usage,
      fmt::format("{} is not in a git repository, so there is no project here",
                  environment.workingFolder.string()),
      "run `git init` to make it one, or pass `-g` for your home folder or `--dir DIR` for any folder");
}

Scope globalScope(const Environment& environment) {
  return {Scope::Kind::Global, realPath(environment.home())};
}

Scope directoryScope(const Environment& environment, const Path& folder) {
  return {Scope::Kind::Directory, resolveLinks(environment.resolve(folder))};
}

std::optional<Path> destinationOf(std::string_view key, const Scope& scope, const Environment& environment) {
  const Agent& agent = requireAgent(key);
  if (scope.kind == Scope::Kind::Directory) {
    return scope.root;
  }
  if ((scope.kind == Scope::Kind::Global ? agent.globalFolder : agent.projectFolder).empty()) {
    return std::nullopt;
  }
  if (scope.kind == Scope::Kind::Global) {
    return globalDestination(agent, scope.root, environment);
  }
  if (key.starts_with(eveSubagentPrefix)) {
    return scope.root / "agent/subagents" / key.substr(eveSubagentPrefix.size()) / "skills";
  }
  return scope.root / agent.projectFolder;
}

Path requireDestination(std::string_view key, const Scope& scope, const Environment& environment) {
  if (std::optional<Path> destination = destinationOf(key, scope, environment)) {
    return *destination;
  }
  if (requireAgent(key).projectFolder.empty()) {
    throw Error(ExitCode::Refused,
                fmt::format("`{}` takes MCP servers and has no skills destination of its own", key),
                "name another agent, such as `github-copilot`, or ask for a server with `--mcp`");
  }
  throw Error(ExitCode::Refused, fmt::format("`{}` has no global skills folder", key),
              "install for it in a project, without `-g`");
}

Path parkingFolderOf(const Path& skillsFolder) {
  return skillsFolder.string() + ".disabled";
}

std::vector<std::string> defaultAgentPair(const Scope& scope) {
  // `universal` has a global folder of its own. Cline is the first agent whose folder is ~/.agents/skills.
  return {"claude-code", scope.kind == Scope::Kind::Global ? "cline" : "universal"};
}

std::vector<std::string> fallbackAgents(const Scope& scope, const Environment& environment) {
  if (scope.kind == Scope::Kind::Directory) {
    return {};
  }
  std::vector<std::string> detected = detectedAgents(scope, environment);
  return detected.empty() ? defaultAgentPair(scope) : detected;
}

std::vector<std::string> expandAgents(const std::vector<std::string>& keys, const Scope& scope,
                                      const Environment& environment) {
  std::vector<std::string> expanded;
  for (const std::string& key : keys) {
    if (key == "*") {
      append(expanded, detectedAgents(scope, environment));
      append(expanded, defaultAgentPair(scope));
    } else {
      requireAgent(expanded.emplace_back(agentKeyOf(key)));
    }
  }
  sortAgents(expanded);
  return expanded;
}

}  // namespace skills
