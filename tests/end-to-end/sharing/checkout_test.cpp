// A clean clone verifies and restores, whatever git makes of the files.

#include "tests/end-to-end/sharing/sharing_fixture.hpp"

namespace skills::test {
namespace {

using Checkout = SharingTest;

const Files mixedEndings{{"skills/alpha/notes.md", "one\r\ntwo\r\n"},
                         {"skills/alpha/other.md", "three\nfour\n"}};

TEST_F(Checkout, MixedLineEndingsVerifyInEveryKindOfClone) {
  release(mixedEndings);
  addUpstream();
  replaceFile(project / ".gitattributes", "* text=auto\n");
  for (const char* autocrlf : {"false", "true"}) {
    cloneForTeammate({"-c", fmt::format("core.autocrlf={}", autocrlf)});
    ASSERT_EQ(readFile(teammate.project / ".claude/skills/alpha/notes.md") == "one\ntwo\n",
              autocrlf == std::string("false"));
    EXPECT_THAT(teammate.run({"verify", "--offline"}), Succeeds()) << autocrlf;
    EXPECT_THAT(teammate.run({"install", "--frozen"}), Succeeds());
    EXPECT_EQ(teammate.git(teammate.project, {"status", "--short"}), "");
  }
}

TEST_F(Checkout, ASourceInTheRepositoryRestoresWithOtherLineEndings) {
  writeFiles(project / "tools", mixedEndings);
  writeFiles(project, {{"tools/skills/alpha/SKILL.md", skillText("alpha")},
                       {"tools/skills/alpha/go.bat", "echo\r\n"},
                       {".gitattributes", "* text=auto\n*.bat text eol=crlf\n"}});
  ignoreInstalledFiles();
  given({"add", "./tools", "-a", "codex"});
  for (const char* autocrlf : {"false", "true"}) {
    cloneForTeammate({"-c", fmt::format("core.autocrlf={}", autocrlf)});
    removeTree(teammate.environment.stateFolder());
    EXPECT_THAT(teammate.run({"install", "--frozen"}), Succeeds()) << autocrlf;
    EXPECT_EQ(readFiles(teammate.project / ".agents"), readFiles(project / ".agents"));
    EXPECT_THAT(teammate.run({"update"}), Succeeds("Nothing to change"));
  }
  EXPECT_EQ(readFile(codexAlpha / "go.bat"), "echo\r\n");
}

TEST_F(Checkout, ASourceInTheRepositoryLeavesOutWhatGitIgnores) {
  writeFiles(project, {{"tools/alpha/SKILL.md", skillText("alpha")},
                       {"tools/alpha/.env", "SECRET=1"},
                       {"tools/alpha/cache/big", "x"},
                       {".gitignore", ".env\ncache/\n.agents/\n"}});
  EXPECT_THAT(run({"add", "./tools", "-a", "codex"}), Succeeds("left out tools/alpha/.env: git ignores it"));
  EXPECT_THAT(readFiles(codexAlpha), ElementsAre(Key("SKILL.md")));
  cloneForTeammate();
  EXPECT_THAT(teammate.run({"install", "--frozen"}), Succeeds());
  EXPECT_THAT(teammate.run({"verify"}), Succeeds());
}

TEST_F(Checkout, ASkillThatGitIgnoresWholeIsInstalledWhole) {
  writeFiles(project, {{"private/alpha/SKILL.md", skillText("alpha")},
                       {"private/alpha/notes.md", "x"},
                       {".gitignore", "private/\n"}});
  for (const char* source : {"./private", "./private/alpha"}) {
    given({"add", source, "-a", "codex", "--force"});
    EXPECT_THAT(readFiles(codexAlpha), ElementsAre(Key("SKILL.md"), Key("notes.md"))) << source;
  }
}

TEST_F(Checkout, AnExecutableBitThatGitNeverHadIsNoEdit) {
  SKIP_ON_WINDOWS("it sets an executable bit");
  release({{"skills/alpha/run.sh*", "true\n"}});
  git(project, {"config", "core.fileMode", "false"});
  writeFiles(project, {{"tools/gamma/SKILL.md", skillText("gamma")}, {"tools/gamma/run.sh*", "true\n"}});
  addUpstream();
  given({"add", "./tools"});
  cloneForTeammate();
  ASSERT_FALSE(statusOf(teammate.project / ".claude/skills/alpha/run.sh").executable());
  EXPECT_THAT(teammate.run({"verify"}), Succeeds("Git has lost an executable bit"));
  EXPECT_THAT(teammate.run({"install", "--frozen"}), Succeeds());
  EXPECT_EQ(readFiles(teammate.project / ".claude"), readFiles(project / ".claude"));

  cloneForTeammate();
  removeTree(teammate.environment.stateFolder());
  removeTree(teammate.project / ".claude");
  EXPECT_THAT(teammate.run({"install", "--frozen"}), Succeeds());
  EXPECT_EQ(readFiles(teammate.project / ".claude"), readFiles(project / ".claude"));
}

TEST_F(Checkout, AnExecutableBitThatWasTakenAwayIsAnEdit) {
  SKIP_ON_WINDOWS("it sets an executable bit");
  release({{"skills/alpha/run.sh*", "true\n"}});
  addUpstream();
  commitAll(project);
  setMode(claudeAlpha / "run.sh", 0644);
  EXPECT_THAT(run({"verify"}), Exits(3, "is edited: run.sh"));
}

TEST_F(Checkout, CodexsSwitchInTheHomeFolderIsNamedAndNotChecked) {
  release({});
  addUpstream();
  given({"disable", "alpha", "-a", "codex"});
  cloneForTeammate();
  EXPECT_THAT(teammate.run({"verify"}), Succeeds("Not checked"));
  EXPECT_THAT(teammate.run({"install", "--frozen"}), Succeeds());
  removeTree(teammate.home / ".codex");
  EXPECT_THAT(teammate.run({"verify"}), Exits(3, ".codex/config.toml"));
}

TEST_F(Checkout, AnEditIsNamedInACloneWithTheIgnoredFileThatItLacks) {
  release({{"skills/alpha/build/tool.js", "x"}});
  addUpstream();
  replaceFile(project / ".gitignore", "build/\n");
  replaceIn(codexAlpha / "SKILL.md", "top", "mine");
  cloneForTeammate();
  EXPECT_THAT(teammate.run({"verify", "--offline"}), Exits(3, "its files cannot be named"));
  EXPECT_THAT(
      teammate.run({"verify"}),
      Exits(3, ".agents/skills/alpha is edited: SKILL.md, build/tool.js; .gitignore hides build/tool.js"));
}

}  // namespace
}  // namespace skills::test
