#pragma once

#include "tests/end-to-end/reconcile/reconcile_fixture.hpp"

namespace skills::test {

inline std::string hooksRunning(const std::string& command, const std::string& event = "SessionStart") {
  const Json handler = {{"type", "command"}, {"command", command}};
  return prettyJson({{"hooks", {{event, Json::array({{{"hooks", Json::array({handler})}}})}}}});
}

/// Frontmatter with a name, a description and `keys`.
inline std::string documentWith(const std::string& name, const std::string& keys,
                                const std::string& body = "Do the task.\n") {
  return fmt::format("---\nname: {}\ndescription: Helps with a task.\n{}---\n{}", name, keys, body);
}

/// The registry has `kit`, whose hook runs a script of its own.
class WholePluginTest : public ReconcileTest {
 protected:
  static Files kitFiles(const std::string& version) {
    Files files = withEveryPart("kit", version, "go").files;
    files[".mcp.json"] = R"({"mcpServers": {"go": {"command": "cat"}}})";
    files["hooks/hooks.json"] = hooksRunning("${CLAUDE_PLUGIN_ROOT}/scripts/start.sh");
    files["scripts/start.sh*"] = "echo started\n";
    return files;
  }

  WholePluginTest() { publishKit("1.0.0"); }

  void publishKit(const std::string& version, Files changes = {}) {
    changes.merge(kitFiles(version));
    registry.publish({"kit", version, changes});
  }

  /// Runs a command line whose words hold no spaces.
  Outcome runLine(const std::string& line) const { return run(wordsOf(line)); }
  void givenLine(const std::string& line) const { given(wordsOf(line)); }
  bool has(const std::string& path) const { return statusOf(project / path).exists(); }

  const Path intact = project / ".claude/skills/kit";

 private:
  static Words wordsOf(const std::string& line) {
    return mapped(split(line, ' '), [](std::string_view word) { return std::string(word); });
  }
};

}  // namespace skills::test
