// A conflict can be ended, by hunk.

#include "tests/end-to-end/sharing/sharing_fixture.hpp"
#include "tests/harness/terminal_session.hpp"

namespace skills::test {
namespace {

/// Each case runs with plain edits, and with the same edits in a patch.
class Conflicts : public SharingTest, public ::testing::WithParamInterface<bool> {
 protected:
  Conflicts() {
    release({});
    addUpstream();
    replaceFile(claudeAlpha / "SKILL.md", alphaWith("my top", "my middle", "end"));
    if (GetParam()) {
      given({"patch", "alpha"});
    }
    releaseAlpha("top", "their middle", "their end");
  }

  void expectBothCopies(const std::string& text) const {
    EXPECT_EQ(readFile(claudeAlpha / "SKILL.md"), text);
    EXPECT_EQ(readFile(codexAlpha / "SKILL.md"), text);
  }
};

TEST_P(Conflicts, HoldThePluginBackByDefault) {
  const Files before = readFiles(project);
  EXPECT_THAT(run({"update"}),
              AllOf(Exits(3, ".claude/skills/alpha/SKILL.md:11: changed both"), Exits(3, "--on-conflict")));
  EXPECT_EQ(readFiles(project), before);
  EXPECT_THAT(run({"outdated"}), Succeeds("outdated"));
  EXPECT_THAT(run({"diff", "--upstream"}), Succeeds("+their middle"));
}

TEST_P(Conflicts, EndWithMineAndDoNotComeBack) {
  given({"update", "--on-conflict", "mine"});
  expectBothCopies(alphaWith("my top", "my middle", "their end"));
  releaseAlpha("top", "their middle", "later end");
  given({"update"});
  expectBothCopies(alphaWith("my top", "my middle", "later end"));
}

TEST_P(Conflicts, EndWithTheirsInThatHunkAlone) {
  given({"update", "--on-conflict", "theirs"});
  expectBothCopies(alphaWith("my top", "their middle", "their end"));
}

TEST_P(Conflicts, LeaveMarkersThatEveryCheckReportsUntilTheyAreMerged) {
  EXPECT_THAT(run({"update", "--on-conflict", "markers"}),
              Exits(3, "conflict markers in .claude/skills/alpha/SKILL.md"));
  expectBothCopies(
      alphaWith("my top", "<<<<<<< mine\nmy middle\n=======\ntheir middle\n>>>>>>> theirs", "their end"));
  EXPECT_THAT(run({"verify"}), Exits(3, "conflict markers"));
  EXPECT_THAT(run({"doctor"}), Exits(3, "conflict-markers"));
  if (GetParam()) {
    ignoreInstalledFiles();
    cloneForTeammate();
    EXPECT_THAT(teammate.run({"install", "--frozen"}), Exits(3, "conflict markers"));
  }
  for (const Path& copy : {claudeAlpha, codexAlpha}) {
    replaceFile(copy / "SKILL.md", alphaWith("my top", "our middle", "their end"));
  }
  if (GetParam()) {
    given({"patch", "alpha"});
  }
  EXPECT_THAT(run({"doctor"}), Succeeds());
  releaseAlpha("top", "their middle", "later end");
  given({"update"});
  expectBothCopies(alphaWith("my top", "our middle", "later end"));
}

TEST_P(Conflicts, AreAskedAboutOneByOneOnATerminal) {
  if (!TerminalSession::available()) {
    GTEST_SKIP() << "tmux is not installed";
  }
  releaseAlpha("their top", "their middle", "end");
  const TerminalSession terminal(*this, Words{"update"});
  terminal.waitFor("theirs | their top");
  terminal.waitFor("Which side?");
  terminal.press({"Down", "Enter"});
  terminal.waitFor("theirs | their middle");
  terminal.waitFor("write both");
  terminal.press({"Down", "Down", "Enter"});
  terminal.waitFor("Go ahead?");
  terminal.press({"y", "Enter"});
  EXPECT_THAT(terminal.finish(), Succeeds());
  expectBothCopies(alphaWith("my top", "their middle", "end"));
}

TEST_P(Conflicts, AboutAWholeFileTakeASideButNoMarkers) {
  release({{"skills/alpha/notes.md", "one\n"}});
  given({"update"});
  replaceFile(claudeAlpha / "notes.md", "mine\n");
  if (GetParam()) {
    given({"patch", "alpha"});
  }
  release({});
  EXPECT_THAT(run({"update", "--on-conflict", "markers"}), Exits(3, "changed here and deleted upstream"));
  given({"update", "--on-conflict", "mine"});
  EXPECT_EQ(readFile(claudeAlpha / "notes.md"), "mine\n");
}

INSTANTIATE_TEST_SUITE_P(With, Conflicts, ::testing::Bool(),
                         [](const auto& each) { return each.param ? "APatch" : "PlainEdits"; });

using AddingAnAgent = SharingTest;

TEST_F(AddingAnAgent, KeepsAnEditAndGivesItToThatAgent) {
  release({});
  given({"add", upstream, "-y", "-a", "claude-code"});
  replaceIn(claudeAlpha / "SKILL.md", "top", "my top");
  given({"add", upstream, "-y", "-a", "codex"});
  EXPECT_EQ(readFile(claudeAlpha / "SKILL.md"), alphaWith("my top", "middle", "end"));
  EXPECT_EQ(readFiles(codexAlpha), readFiles(claudeAlpha));
}

}  // namespace
}  // namespace skills::test
