// A file that the source never shipped belongs to the copy that it lies in.

#include "tests/end-to-end/sharing/sharing_fixture.hpp"

namespace skills::test {
namespace {

class LocalFiles : public SharingTest {
 protected:
  LocalFiles() {
    release({});
    addUpstream();
    writeFiles(claudeAlpha, {{".env", "SECRET=1"}, {".venv/bin/python", python}, {".venv/lib.py", "lib"}});
    setMode(claudeAlpha / ".env", 0600);
    setMode(claudeAlpha / ".venv", 0700);
  }

  void expectThemOnlyIn(const Path& copy) const {
    EXPECT_EQ(readFileIfExists(copy / ".env"), "SECRET=1");
    EXPECT_TRUE(keepsMode(copy / ".env", 0600U));
    EXPECT_TRUE(keepsMode(copy / ".venv", 0700U));
    EXPECT_EQ(readFiles(copy / ".venv"), (Files{{"bin/python", python}, {"lib.py", "lib"}}));
    EXPECT_EQ(
        std::ranges::count_if(readFiles(project), [](const auto& file) { return file.second == "SECRET=1"; }),
        1);
    EXPECT_THAT(backups(), Not(HasSubstr("SECRET")));
  }

  const std::string python = platform.name == "windows" ? "a copy" : "-> /usr/bin/python3";
};

TEST_F(LocalFiles, KeepPlaceBytesAndModeThroughEveryCommand) {
  int number = 0;
  for (const Words& command : std::vector<Words>{{"update"},
                                                 {"undo"},
                                                 {"update", "--force"},
                                                 {"add", upstream, "-y"},
                                                 {"add", upstream, "-y", "-a", "windsurf"},
                                                 {"install"},
                                                 {"doctor", "--fix", "--force"},
                                                 {"disable", "alpha", "--manual"},
                                                 {"enable", "alpha"},
                                                 {"remove", "alpha", "-a", "codex"}}) {
    SCOPED_TRACE(join(command, " "));
    releaseAlpha("top", "middle", fmt::format("end {}", ++number));
    replaceFile(claudeAlpha / "SKILL.md",
                replaceAll(readFile(claudeAlpha / "SKILL.md"), "\ntop\n", "\nmy top\n"));
    EXPECT_THAT(run(command), AnyOf(Succeeds(), Exits(3, "copies-differ")));
    expectThemOnlyIn(claudeAlpha);
  }
}

TEST_F(LocalFiles, FollowACopyThatIsParked) {
  given({"add", upstream, "-y", "-a", "windsurf"});
  const Path copy = project / ".windsurf/skills/alpha";
  for (const char* name : {".env", ".venv"}) {
    renamePath(claudeAlpha / name, copy / name);
  }
  given({"disable", "alpha"});
  expectThemOnlyIn(project / ".windsurf/skills.disabled/alpha");
  given({"enable", "alpha"});
  expectThemOnlyIn(copy);
}

TEST_F(LocalFiles, ThatDifferNeverConflict) {
  writeFiles(claudeAlpha, {{"state.json", "one"}});
  writeFiles(codexAlpha, {{"state.json", "two"}});
  releaseAlpha("top", "middle", "new end");
  EXPECT_THAT(run({"update"}), AllOf(Succeeds(), Not(Succeeds("Backup"))));
  EXPECT_EQ(readFile(claudeAlpha / "state.json"), "one");
  EXPECT_EQ(readFiles(codexAlpha),
            (Files{{"SKILL.md", alphaWith("top", "middle", "new end")}, {"state.json", "two"}}));
}

TEST_F(LocalFiles, ConflictOnlyWithAFileThatUpstreamAdds) {
  release({{"skills/alpha/.env", "SECRET=theirs"}});
  EXPECT_THAT(run({"update"}), Exits(3, ".env: added both here and upstream"));
  expectThemOnlyIn(claudeAlpha);
}

TEST_F(LocalFiles, GoToABackupWithTheirCopyAndComeBackByUndo) {
  writeFiles(codexAlpha, {{"__pypackages__/3.12/tool.py", "installed by pdm"}});
  EXPECT_THAT(run({"remove", "alpha"}), Succeeds("Backup of .claude/skills/alpha"));
  EXPECT_THAT(backups(), AllOf(HasSubstr("SECRET=1"), HasSubstr("installed by pdm")));
  given({"undo"});
  EXPECT_TRUE(keepsMode(claudeAlpha / ".env", 0600U));
  EXPECT_EQ(readFile(codexAlpha / "__pypackages__/3.12/tool.py"), "installed by pdm");
}

TEST_F(LocalFiles, AreReportedByVerifyInOneLineAndLitterIsNot) {
  for (int number = 0; number < 40; ++number) {
    writeFiles(claudeAlpha, {{fmt::format("node_modules/m{}/index.js", number), "x"}});
  }
  writeFiles(codexAlpha, {{".DS_Store", "x"}, {"._SKILL.md", "x"}, {"Thumbs.db", "x"}});
  const Outcome outcome = run({"verify"});
  EXPECT_THAT(outcome, Exits(3));
  EXPECT_EQ(outcome.out,
            ".claude/skills/alpha has added files: .env, .venv/ (2 files), node_modules/ (40 files)\n");
  EXPECT_THAT(run({"diff"}),
              AllOf(Succeeds("Nothing was edited"), Succeeds("Not shown"), Not(Succeeds("SECRET"))));
  EXPECT_THAT(run({"doctor"}), Succeeds("No findings"));
}

TEST_F(LocalFiles, InACopyThatAPullHasChangedDoNotSpread) {
  replaceFile(project / ".gitignore", ".agents/\n.env\n.venv/\n");
  cloneForTeammate();
  releaseAlpha("top", "middle", "new end");
  ASSERT_THAT(teammate.run({"update"}), Succeeds());
  commitAll(teammate.project);
  git(project, {"pull", "-q", teammate.project, "main"});
  run({"doctor", "--fix", "--offline"});
  expectThemOnlyIn(claudeAlpha);
  given({"doctor", "--fix"});
  expectThemOnlyIn(claudeAlpha);
  EXPECT_EQ(readFile(codexAlpha / "SKILL.md"), alphaWith("top", "middle", "new end"));
}

TEST_F(LocalFiles, StayWhereTheyAreWhenThisMachineHasNoRecords) {
  removeTree(environment.stateFolder());
  releaseAlpha("top", "middle", "new end");
  given({"update"});
  expectThemOnlyIn(claudeAlpha);
}

}  // namespace
}  // namespace skills::test
