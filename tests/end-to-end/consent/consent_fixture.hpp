#pragma once

#include "tests/end-to-end/plugins/plugin_fixture.hpp"
#include "tests/harness/pretend_agent.hpp"

namespace skills::test {

using ::testing::Each;
using ::testing::IsSupersetOf;

/// A frontmatter's key that has Claude Code run `command`.
inline std::string hooksKeyRunning(const std::string& command) {
  return "hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: " + command + "\n";
}

inline std::string serversRunning(const std::string& name, const std::string& script) {
  return prettyJson({{"mcpServers", {{name, {{"command", "sh"}, {"args", {script}}}}}}});
}

/// A plugin whose hook and server leave the marks "hook-VERSION" and "server-VERSION".
inline Files guardFiles(const std::string& version, Files changes = {}) {
  changes.merge(Files{{".claude-plugin/plugin.json", R"({"name": "guard"})"},
                      {"skills/watch/SKILL.md", skillText("watch")},
                      {"hooks/hooks.json", hooksRunning("sh ${CLAUDE_PLUGIN_ROOT}/run.sh")},
                      {"run.sh", scriptMarking("hook-" + version)},
                      {".mcp.json", serversRunning("gate", "${CLAUDE_PLUGIN_ROOT}/serve.sh")},
                      {"serve.sh", scriptMarking("server-" + version)}});
  return changes;
}

/// Judges by what an agent would run, and not by what was written.
class ConsentTest : public WholePluginTest {
 protected:
  ConsentTest() { release(guardFiles("1")); }

  void release(const Files& files) { upstream = pushed("upstream", files); }

  Outcome add(const std::string& options = "") const {
    return runLine(fmt::format("add {} -y -a claude-code codex github-copilot{}{}", upstream,
                               options.empty() ? "" : " ", options));
  }

  void addAgreed() const { ASSERT_THAT(add("--hooks --mcp gate"), Succeeds()); }

  Marks marks() const { return runAsAgents(*this, project); }
  Marks teammatesMarks() const { return runAsAgents(teammate, teammate.project); }

  void cloneForTeammate() const {
    commitAll(project);
    removeTree(teammate.project);
    teammate.git(teammate.root, {"clone", "-q", project, teammate.project});
  }

  void pullFromTeammate() const {
    commitAll(teammate.project);
    git(project, {"pull", "-q", "--ff-only", teammate.project, "main"});
  }

  void editLockEntry(const std::function<void(Json&)>& edit) const {
    editJson(project / "skills.lock", [&](Json& lock) { edit(lock["plugins"].front()); });
  }

  void ignoreInstalledFiles() const { replaceFile(project / ".gitignore", "/*\n!/.gitignore\n!/skills.*\n"); }

  const Marks first{"hook-1", "server-1"};
  std::string upstream;
};

}  // namespace skills::test
