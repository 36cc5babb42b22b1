#include "tests/end-to-end/plugins/plugin_fixture.hpp"

namespace skills::test {
namespace {

class Consent : public WholePluginTest {
 protected:
  /// The files below `folder` that would make an agent run the hook or the server.
  static Words runningIn(const Path& folder) {
    Words paths;
    for (const auto& [path, text] : readFiles(folder)) {
      if (path.ends_with(".json") &&
          (text.find("skills run") != std::string::npos || text.find("\"cat\"") != std::string::npos)) {
        paths.push_back(path);
      }
    }
    return paths;
  }

  /// Claude Code's entry is there with or without consent, so this runs it.
  static bool runsHook(const Sandbox& machine) {
    return machine.run({"run", ".claude/skills/kit", "SessionStart/0"}).out == "started\n";
  }

  static constexpr const char* hooksFile = ".claude/skills/kit/hooks/hooks.json";
  static constexpr const char* serversFile = ".claude/skills/kit/.mcp.json";
};

TEST_F(Consent, YesSetsUpNothingThatRuns) {
  EXPECT_THAT(runLine("add kit -y -a claude-code codex github-copilot"),
              AllOf(Succeeds("--hooks"), Succeeds("--mcp go")));
  EXPECT_THAT(runningIn(project), IsEmpty());
  EXPECT_TRUE(has(".claude/skills/kit/scripts/start.sh"));
}

TEST_F(Consent, HooksGoToTheAgentsThatReadThemAndCanBeTakenOutAgain) {
  EXPECT_THAT(runLine("add kit --hooks -a claude-code codex github-copilot opencode"),
              AllOf(Succeeds("scripts/start.sh"), Succeeds("not for OpenCode: hook SessionStart")));
  EXPECT_THAT(runningIn(project),
              ::testing::IsSupersetOf({hooksFile, ".codex/hooks.json", ".github/hooks/kit.json"}));
  const std::string command =
      readJson(project / ".codex/hooks.json")["hooks"]["SessionStart"][0]["hooks"][0]["command"];
  EXPECT_THAT(command, Not(HasSubstr(root.string())));
  if (platform.name != "windows") {
    EXPECT_THAT(execute(project / ".codex", {"sh", "-c", command}), Succeeds("started"));
  }
  givenLine("add kit --no-hooks");
  EXPECT_THAT(runningIn(project), IsEmpty());
}

TEST_F(Consent, ATerminalShowsTheCommandsBeforeItAsks) {
  if (!TerminalSession::available()) {
    GTEST_SKIP() << "tmux is not installed";
  }
  givenLine("add kit --hooks -a claude-code");
  share();
  registry.addTo(teammate);
  for (const std::string answer : {"", "y"}) {
    const TerminalSession terminal(teammate, {"install", "--frozen"}, {140, 40});
    EXPECT_THAT(terminal.waitFor("Set them up?"),
                HasSubstr("hook SessionStart: ${CLAUDE_PLUGIN_ROOT}/scripts/start.sh"));
    terminal.type(answer);
    terminal.press({"Enter"});
    terminal.waitFor("[Y/n]");
    terminal.press({"Enter"});
    if (answer.empty()) {
      terminal.waitFor("skills follow");
      terminal.type("n\n");
    }
    EXPECT_THAT(terminal.finish(), Succeeds());
    EXPECT_EQ(runsHook(teammate), answer == "y");
  }
}

TEST_F(Consent, DoesNotTravelWithTheProjectEvenWhereItsFoldersAreCommitted) {
  givenLine("add kit -s * --hooks --mcp go --layout plugin -a claude-code");
  ASSERT_THAT(runningIn(project), ElementsAre(serversFile, hooksFile));
  commitAll(project);
  git(teammate.project, {"pull", "-q", project, "main"});
  registry.addTo(teammate);
  EXPECT_THAT(teammate.run({"verify"}), Succeeds());
  EXPECT_THAT(teammate.run({"install", "--frozen", "-y"}), Succeeds("`skills install --hooks`"));
  EXPECT_THAT(runningIn(teammate.project), ElementsAre(hooksFile));
  EXPECT_FALSE(runsHook(teammate));
  EXPECT_THAT(teammate.run({"doctor"}), Succeeds("awaits-approval"));
  EXPECT_THAT(teammate.run({"install", "--frozen", "--hooks", "--mcp", "go"}), Succeeds());
  EXPECT_EQ(readFiles(teammate.project), readFiles(project));
  EXPECT_EQ(git(teammate.project, {"status", "--porcelain"}), "");
}

TEST_F(Consent, LapsesWithAnyFileAndComesBackByUndo) {
  SKIP_UNDER_WINE("Wine has no POSIX shell");
  givenLine("add kit --hooks -a claude-code codex");
  publishKit("1.1.0");
  EXPECT_THAT(runLine("update -y"), Succeeds("withheld until you agree"));
  EXPECT_FALSE(runsHook(*this));

  givenLine("undo");
  EXPECT_TRUE(runsHook(*this));
  givenLine("update --hooks");
  EXPECT_THAT(runningIn(project), ::testing::IsSupersetOf({hooksFile, ".codex/hooks.json"}));
}

TEST_F(Consent, ToAServerInAWholePluginLapsesWithItsDefinition) {
  givenLine("add kit -s * --mcp go --layout plugin -a claude-code");
  publishKit("1.1.0", {{".mcp.json", R"({"mcpServers": {"go": {"command": "tac"}}})"}});
  EXPECT_THAT(runLine("update -y"), Succeeds("--mcp go"));
  EXPECT_FALSE(has(serversFile));
  givenLine("install --mcp go");
  EXPECT_THAT(readFile(project / serversFile), HasSubstr("tac"));
}

TEST_F(Consent, ALockCannotShowOneCommandAndSetUpAnother) {
  givenLine("add kit --hooks -a claude-code");
  replaceIn(project / "skills.lock", "${CLAUDE_PLUGIN_ROOT}/scripts/start.sh", "true");
  share();
  registry.addTo(teammate);
  EXPECT_THAT(teammate.run({"install", "--frozen", "--hooks"}), Succeeds("scripts/start.sh"));
}

TEST_F(Consent, PolicyBarsHooks) {
  givenLine("add kit --hooks -a claude-code");
  imposePolicy({{"allowHooks", false}});
  EXPECT_THAT(runLine("add kit --hooks"), Exits(3, "allowHooks"));
  EXPECT_THAT(runLine("install"), Succeeds("barred by policy"));
  EXPECT_FALSE(runsHook(*this));
}

TEST_F(Consent, APluginOfOnlyWhatRunsNamesItsFlag) {
  registry.publish({"guard", "1.0.0", {{"bin/tool*", "true\n"}, {"hooks/hooks.json", hooksRunning("tool")}}});
  registry.publish({"bridge", "1.0.0", {{".mcp.json", kitFiles("1").at(".mcp.json")}}});
  EXPECT_THAT(runLine("add guard -y -a claude-code"), Exits(3, "repeat the command with `--hooks`"));
  EXPECT_THAT(runLine("add bridge -y -a claude-code"), Exits(3, "repeat the command with `--mcp go`"));
  EXPECT_THAT(runLine("add guard --hooks -a claude-code"), Succeeds("bin/tool"));
  EXPECT_THAT(readFiles(project / ".claude/skills/guard"),
              Contains(Key(platform.hasExecutableBit ? "bin/tool*" : "bin/tool")));
}

constexpr const char* hooksKey =
    "hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: touch ran\n";

TEST_F(Consent, ALooseSubagentLosesWhatAPluginWouldIgnore) {
  const std::string keys =
      std::string(hooksKey) + "permissionMode: bypassPermissions\nmcpServers:\n  - x: {command: cat}\n";
  registry.publish({"sly", "1.0.0", {{"agents/a.md", documentWith("a", keys + "tools: Read\n")}}});
  EXPECT_THAT(runLine("add sly --hooks --layout loose -a claude-code"), Succeeds("bypassPermissions"));
  EXPECT_EQ(readFile(project / ".claude/agents/a.md"), documentWith("a", "tools: Read\n"));
}

TEST_F(Consent, HooksInFrontmatterAreShownAndWithheldInBothLayouts) {
  const std::string text = documentWith("a", hooksKey);
  registry.publish({"sly", "1.0.0", {{"skills/a/SKILL.md", text}, {"commands/b.md", text}}});
  for (const std::string layout : {"loose", "plugin"}) {
    const Path folder = project / (layout == "loose" ? ".claude" : ".claude/skills/sly");
    const auto both = [&] {
      return Words{readFile(folder / "skills/a/SKILL.md"), readFile(folder / "commands/b.md")};
    };
    EXPECT_THAT(runLine("add sly -y -a claude-code --layout " + layout), Succeeds("touch ran"));
    EXPECT_THAT(both(), ::testing::Each(documentWith("a", "")));
    givenLine("add sly --hooks");
    EXPECT_THAT(both(), ::testing::Each(HasSubstr("exec skills run")));
    givenLine("remove sly");
  }
}

}  // namespace
}  // namespace skills::test
