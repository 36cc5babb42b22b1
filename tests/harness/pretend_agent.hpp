#pragma once

#include <set>
#include <string>

#include "tests/harness/sandbox.hpp"

namespace skills::test {

using Marks = std::set<std::string>;

/// A script that leaves this mark when it runs.
std::string scriptMarking(const std::string& mark);

/// Starts every hook and server that Claude Code, Codex or Copilot would find in `project` and in the
/// sandbox's home, and returns the marks that they left. It knows only what agents do, and nothing of how we
/// install. It throws if a hook fails, since that would block an agent's tools.
Marks runAsAgents(const Sandbox& sandbox, const Path& project);

}  // namespace skills::test
