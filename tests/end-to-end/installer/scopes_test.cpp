#include <unistd.h>

#include "support/files/file_moves.hpp"
#include "tests/end-to-end/installer/installer_fixture.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/terminal_session.hpp"

namespace skills::test {
namespace {

using testing::Contains;
using testing::IsEmpty;

using Scopes = InstallerTest;

TEST_F(Scopes, TheRootIsTheNearestManifestBelowTheGitRoot) {
  writeFiles(root, {{"skills.json", "{}"}, {"worktree/.git", "gitdir: elsewhere\n"}, {"worktree/deep/", ""}});
  writeFiles(project, {{"plain/deep/", ""},
                       {"ours/skills.json", "{}"},
                       {"ours/deep/", ""},
                       {"peers/skills-lock.json", R"({"version": 1, "skills": {}})"},
                       {"peers/deep/", ""}});
  const std::map<Path, Path> roots{{project / "plain/deep", project},
                                   {project / "ours/deep", project / "ours"},
                                   {project / "peers/deep", project / "peers"},
                                   {root / "worktree/deep", root / "worktree"}};
  for (const auto& [folder, top] : roots) {
    ASSERT_THAT(runIn(folder, {"add", kit, "-y", "-a", "claude-code"}), Succeeds());
    EXPECT_EQ(readFiles(top / ".claude"), (Files{{"skills/alpha/SKILL.md", alpha}})) << folder;
  }
  // Two projects never share a record.
  ASSERT_THAT(run({"remove", "alpha", "-y"}), Succeeds());
  EXPECT_THAT(runIn(project / "ours", {"verify"}), Succeeds());
  EXPECT_THAT(runIn(project / "ours", {"list"}), Succeeds("alpha"));
}

TEST_F(Scopes, OutsideGitOnlyTheProjectScopeIsRefused) {
  const Outcome outcome = runIn(home, {"add", kit, "-y"});
  for (const char* way : {"git init", "-g", "--dir"}) {
    EXPECT_THAT(outcome, Exits(2, way));
  }
  EXPECT_THAT(runIn(home, {"add", kit, "-y", "-g"}), Succeeds());
}

TEST_F(Scopes, GloballyTheFirstInTableOrderHoldsTheCopyAndHandsItOn) {
  ASSERT_THAT(add({"-g", "-a", "windsurf", "codex", "claude-code"}), Succeeds());
  EXPECT_EQ(readFiles(home), (Files{{".claude/skills/alpha/SKILL.md", alpha},
                                    {".codex/skills/alpha", "-> ../../.claude/skills/alpha"},
                                    {".codeium/windsurf/skills/alpha", "-> ../../../.claude/skills/alpha"}}));
  writeFiles(home, {{".claude/skills/alpha/notes.md", "mine"}});
  ASSERT_THAT(run({"remove", "alpha", "-g", "-y", "-a", "claude-code"}), Succeeds());
  EXPECT_EQ(readFiles(home), (Files{{".codex/skills/alpha/SKILL.md", alpha},
                                    {".codex/skills/alpha/notes.md", "mine"},
                                    {".codeium/windsurf/skills/alpha", "-> ../../../.codex/skills/alpha"}}));
}

TEST_F(Scopes, AnUpdateKeepsRuntimesAndCopyMode) {
  ASSERT_THAT(add({"-g", "--copy", "-a", "codex", "roo"}), Succeeds());
  writeFiles(home, {{".junie/", ""}});
  release({{"alpha/SKILL.md", alpha + "More.\n"}});
  ASSERT_THAT(run({"update", "-g", "-y"}), Succeeds());
  EXPECT_EQ(readFiles(home), (Files{{".codex/skills/alpha/SKILL.md", alpha + "More.\n"},
                                    {".junie/", ""},
                                    {".roo/skills/alpha/SKILL.md", alpha + "More.\n"}}));
}

TEST_F(Scopes, AProjectOverwritesAnOccupiedPlaceAndSaysWhereItWent) {
  writeFiles(project, {{".claude/skills/alpha/SKILL.md", "mine"}, {".agents/skills/alpha", "a file"}});
  const Outcome outcome = add({"-a", "claude-code", "codex"});
  EXPECT_THAT(outcome, Succeeds("was not installed by skills"));
  EXPECT_THAT(outcome, Succeeds("Backup of .claude/skills/alpha: " + (root / "skills-home").string()));
  EXPECT_THAT(backedUp(), testing::UnorderedElementsAre("mine", "a file"));
  EXPECT_EQ(installed(),
            (Files{{".agents/skills/alpha/SKILL.md", alpha}, {".claude/skills/alpha/SKILL.md", alpha}}));
}

TEST_F(Scopes, ElsewhereAnOccupiedOrEditedPlaceNeedsForce) {
  const std::map<Path, Words> scopes{{home / ".claude/skills", {"-g", "-a", "claude-code"}},
                                     {root / "any/folder", {"--dir", root / "any/folder"}}};
  for (const auto& [folder, scope] : scopes) {
    for (const char* reason : {"was not installed by skills", "was edited"}) {
      const auto with = [&flags = scope](Words words) {
        append(words, flags);
        return words;
      };
      const Files mine{{"alpha/SKILL.md", skillText("alpha", reason)}};
      writeFiles(folder, mine);
      EXPECT_THAT(run(with({"add", kit})), Exits(3, reason));
      EXPECT_THAT(add(scope), Exits(3, "--force"));
      EXPECT_THAT(add(with({"--dry-run"})), Exits(3, reason));
      EXPECT_EQ(readFiles(folder), mine);
      EXPECT_THAT(add(with({"--force"})), Succeeds("Backup of"));
      EXPECT_EQ(readFiles(folder), (Files{{"alpha/SKILL.md", alpha}}));
      EXPECT_THAT(backedUp(), Contains(mine.begin()->second));
    }
  }
}

TEST_F(Scopes, OnATerminalAnOccupiedGlobalPlaceIsAQuestion) {
  if (!TerminalSession::available()) {
    GTEST_SKIP();
  }
  writeFiles(home, {{".claude/skills/alpha/SKILL.md", "mine"}});
  for (const bool agrees : {false, true}) {
    const TerminalSession terminal(*this, {"add", kit, "-g", "-s", "alpha", "-a", "claude-code"});
    terminal.waitFor("Overwrite");
    terminal.press({agrees ? "y" : "n", "Enter"});
    EXPECT_THAT(terminal.finish(), Exits(agrees ? 0 : 1));
    EXPECT_EQ(readFile(home / ".claude/skills/alpha/SKILL.md"), agrees ? alpha : "mine");
  }
}

TEST_F(Scopes, ADirectoryIsRecordedLikeTheOthers) {
  ASSERT_THAT(add({"--dir", "../any/folder"}), Succeeds());
  EXPECT_THAT(run({"list", "--dir", root / "any/folder"}), Succeeds("alpha"));
  ASSERT_THAT(run({"remove", "alpha", "-y", "--dir", root / "any/folder"}), Succeeds());
  EXPECT_FALSE(statusOf(root / "any").exists());
  EXPECT_THAT(readFiles(project), IsEmpty());
}

TEST_F(Scopes, FoldersLinkedToEachOtherAreOneWrite) {
  // The link dangles until the other folder is made.
  writeFiles(project, {{".claude/skills", "-> ../.agents/skills"}});
  const Files before = installed();
  ASSERT_THAT(add({"-a", "claude-code", "codex"}), Succeeds());
  EXPECT_EQ(installed(), (Files{{".agents/skills/alpha/SKILL.md", alpha}, *before.begin()}));
  ASSERT_THAT(run({"remove", "alpha", "-y", "-a", "claude-code"}), Succeeds());
  EXPECT_TRUE(installed().contains(".agents/skills/alpha/SKILL.md"));
  ASSERT_THAT(run({"remove", "alpha", "-y"}), Succeeds());
  EXPECT_EQ(installed(), (Files{{".agents/skills/", ""}, *before.begin()}));
}

TEST_F(Scopes, ALinkIsComputedFromItsRealParent) {
  writeFiles(home, {{"dotfiles/tools/codex/", ""}, {".codex", "-> dotfiles/tools/codex"}});
  ASSERT_THAT(add({"-g", "-a", "claude-code", "codex"}), Succeeds());
  EXPECT_EQ(readLink(home / ".codex/skills/alpha"), "../../../../.claude/skills/alpha");
  EXPECT_EQ(readFile(home / ".codex/skills/alpha/SKILL.md"), alpha);
}

TEST_F(Scopes, ADestinationThatLeavesTheProjectNeedsForce) {
  writeFiles(root, {{"outside/", ""}});
  for (const char* target : {"-> ../.git/hooks", "-> ../../nowhere/yet", "-> ../../outside"}) {
    writeFiles(project, {{".claude/skills", target}});
    EXPECT_THAT(add({"-a", "claude-code", "codex"}), Exits(3, "leads outside the project"));
    EXPECT_EQ(readFiles(project), (Files{{".claude/skills", target}}));
  }
  EXPECT_THAT(readFiles(root / "outside"), IsEmpty());
  ASSERT_THAT(add({"-a", "claude-code", "--force"}), Succeeds());
  EXPECT_EQ(readFiles(root / "outside"), (Files{{"alpha/SKILL.md", alpha}}));
  EXPECT_THAT(run({"remove", "alpha", "-y"}), Succeeds());
  EXPECT_THAT(readFiles(root / "outside"), IsEmpty());
}

TEST_F(Scopes, ALockThatLinksOutOfTheProjectIsNotWrittenThrough) {
  writeFiles(project, {{"skills.lock", "-> ../planted"}});
  EXPECT_THAT(add({"-a", "claude-code"}), Exits(3, "leads outside the project"));
  EXPECT_FALSE(statusOf(root / "planted").exists());
}

TEST_F(Scopes, APathThatIsNotUtf8Works) {
  const Path folder = newRepository("caf\xe9 it's");
  ASSERT_THAT(runIn(folder, {"add", kit, "-y", "-a", "claude-code"}), Succeeds());
  ASSERT_THAT(runIn(folder, {"undo", "-y"}), Succeeds());
  EXPECT_THAT(readFiles(folder), IsEmpty());
}

TEST_F(Scopes, AnUnwritableFolderChangesNothing) {
  // Root is bound by permissions only once it has given up its capabilities.
  Words command =
      ::geteuid() == 0 ? Words{"setpriv", "--bounding-set=-all", "--inh-caps=-all"} : Words{"env"};
  Words probe = command;
  probe.emplace_back("true");
  if (execute(project, probe).exitCode != 0) {
    GTEST_SKIP() << "root cannot drop its capabilities here";
  }
  append(command, Words{builtProgram("skills"), "add", kit, "-y", "-a", "claude-code", "codex"});
  writeFiles(project, {{".agents/skills/", ""}});
  createFolders(root / "skills-home/state");
  const Files before = readFiles(project);
  for (const Path& folder : {root / "skills-home/state", project / ".agents/skills", project}) {
    setMode(folder, 0555);
    const Outcome outcome = execute(project, command);
    setMode(folder, 0755);
    EXPECT_THAT(outcome, Exits(1, "ermission denied")) << folder;
    EXPECT_THAT(outcome, Exits(1, "hint: "));
    EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("staging")));
    EXPECT_EQ(readFiles(project), before);
  }
  EXPECT_THAT(run({"history", "--json"}).json(), IsEmpty());
}

TEST_F(Scopes, AFileInPlaceOfAParentFolderChangesNothing) {
  writeFiles(project, {{".claude", "a file"}});
  EXPECT_THAT(add({"-a", "claude-code", "codex"}), Exits(1, ".claude"));
  EXPECT_EQ(readFiles(project), (Files{{".claude", "a file"}}));
}

}  // namespace
}  // namespace skills::test
