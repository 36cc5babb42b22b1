#pragma once

#include <array>
#include <string>
#include <string_view>

#include "tests/harness/sandbox.hpp"

/// The six agents whose behaviour was measured, and a way to ask the real ones.
namespace skills::test {

struct RealAgent {
  std::string_view runtime;
  std::string_view program;
};
constexpr std::array<RealAgent, 6> realAgents{{{"claude-code", "claude"},
                                               {"codex", "codex"},
                                               {"gemini-cli", "gemini"},
                                               {"opencode", "opencode"},
                                               {"github-copilot", "copilot"},
                                               {"cline", "cline"}}};

/// Whether the variable AGENTS_BIN names a folder of the agents' programs, and the scripts that run them are
/// there.
bool realAgentsAreAvailable();
/// Copilot unpacks 235 MB into each new home. This lets all sandboxes of the process use one copy.
void shareAgentCaches(const Sandbox& sandbox);
/// The names that the real agent lists when started in `folder`, sorted and separated by spaces.
std::string skillsSeenBy(const RealAgent& agent, const Sandbox& sandbox, const Path& folder);
std::string serversSeenBy(const RealAgent& agent, const Sandbox& sandbox);

/// The same for `skills list -a RUNTIME`.
std::string skillsListedFor(std::string_view runtime, const Sandbox& sandbox, const Path& folder);

}  // namespace skills::test
