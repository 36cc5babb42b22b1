#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/agents/agent_table.hpp"
#include "client/model/scope.hpp"
#include "support/files/files.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// The scopes, where each agent takes skills in them, and which agents are in use.

/// From `folder` up to the git root. Outside git, that folder alone.
std::vector<Path> foldersUpToGitRoot(const Path& folder);
/// The nearest folder, from the working folder up to the git root, that holds a manifest or a lock of
/// `npx skills`; else the git root. Empty outside git.
std::optional<Scope> findProjectScope(const Environment& environment);
/// Throws a `Usage` error outside git.
Scope requireProjectScope(const Environment& environment);
Scope globalScope(const Environment& environment);
Scope directoryScope(const Environment& environment, const Path& folder);

/// The agent's skills folder, with links unresolved. Empty if it has none in that kind of scope.
std::optional<Path> destinationOf(std::string_view key, const Scope& scope, const Environment& environment);
/// Throws a `Refused` error where `destinationOf` is empty.
Path requireDestination(std::string_view key, const Scope& scope, const Environment& environment);
/// Where the disabled skills of a skills folder wait: beside it, out of the agents' sight.
Path parkingFolderOf(const Path& skillsFolder);

/// Whether this machine, or the project, shows signs of the agent.
bool isAgentDetected(const Agent& agent, const Scope& scope, const Environment& environment);
/// The detected agents that have a destination in `scope`, in table order.
std::vector<std::string> detectedAgents(const Scope& scope, const Environment& environment);
/// Two keys whose destinations are `.claude/skills` and `.agents/skills` of that scope.
std::vector<std::string> defaultAgentPair(const Scope& scope);
/// For when nothing names an agent: those detected, else the default pair. Empty in a `--dir` scope.
std::vector<std::string> fallbackAgents(const Scope& scope, const Environment& environment);
/// Checks each key, turns "*" into the detected agents and the default pair, and returns them once each, in
/// table order.
std::vector<std::string> expandAgents(const std::vector<std::string>& keys, const Scope& scope,
                                      const Environment& environment);

/// The key of the agent that started this process, "universal" for an unknown agent, or nothing.
/// Inside an agent nobody can answer a question, so `add`, `remove` and `sync` imply `--yes`.
std::optional<std::string> hostAgent(const Environment& environment);
/// What to install for when no agent is named: that agent and the shared folder. Empty outside an agent.
std::vector<std::string> agentsForHost(const Scope& scope, const Environment& environment);

}  // namespace skills
