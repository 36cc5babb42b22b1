// Records, history and backups follow a project or a home folder that is moved.

#include "tests/end-to-end/reconcile/reconcile_fixture.hpp"

namespace skills::test {
namespace {

struct Move : Named {
  /// Below the sandbox's root: the scope's folder, the folder that is moved, and the scope's folder then.
  std::string before;
  std::string moved;
  std::string after;
  bool global = false;
};

class MovedFolder : public ReconcileTest, public ::testing::WithParamInterface<Move> {
 protected:
  MovedFolder() {
    registry.publishAll({withEveryPart("kit", "1.0.0", "kit"), {"gone"}});
    if (!GetParam().global) {
      newRepository(GetParam().before);
    }
    EXPECT_THAT(runInScope({"add", "kit", "-s", "*", "--mcp", "kit", "-a", "claude-code", "codex"}),
                Succeeds());
    EXPECT_THAT(runInScope({"add", "gone", "-a", "claude-code"}), Succeeds());
    writeFiles(top, {{".claude/skills/gone/notes.md", "My notes"}});
    EXPECT_THAT(runInScope({"remove", "gone"}), Succeeds("Backup"));

    renamePath(root / GetParam().moved, root / "moved");
    top = root / GetParam().after;
    if (GetParam().moved == "home") {
      environment.variables["HOME"] = root / "moved";
    }
  }

  Outcome runInScope(Words arguments) const {
    if (GetParam().global) {
      arguments.emplace_back("-g");
    }
    return runIn(top, arguments);
  }

  Path top = root / GetParam().before;
};

TEST_P(MovedFolder, KeepsItsRecords) {
  EXPECT_THAT(runInScope({"verify"}), Succeeds("1 skill"));
  // A project's lock would otherwise stand in for the records.
  removeTree(top / "skills.lock");
  EXPECT_THAT(runInScope({"remove", "kit"}), Succeeds());
  EXPECT_FALSE(isReachable(top / ".claude"));
  EXPECT_FALSE(isReachable(top / ".codex"));
  EXPECT_FALSE(isReachable(root / GetParam().moved)) << "nothing is written at the former place";
}

TEST_P(MovedFolder, KeepsItsHistoryAndBackups) {
  const Json history = runInScope({"history", "--json"}).json();
  ASSERT_EQ(history.size(), 3U);
  ASSERT_EQ(history[0]["backups"].size(), 1U);
  const Json& backup = history[0]["backups"][0];
  EXPECT_EQ(backup["original"], (top / ".claude/skills/gone").string());
  EXPECT_EQ(readFile(Path(backup["keptAt"].get<std::string>()) / "notes.md"), "My notes");
  EXPECT_EQ(runInScope({"history", "--backups", "--json"}).json().size(), 1U);
}

TEST_P(MovedFolder, CanUndoWhatWasDoneBeforeTheMove) {
  ASSERT_THAT(runInScope({"undo"}), Succeeds());
  EXPECT_EQ(readFile(top / ".claude/skills/gone/notes.md"), "My notes");
  ASSERT_THAT(runInScope({"undo"}), Succeeds());
  ASSERT_THAT(runInScope({"undo"}), Succeeds());
  EXPECT_FALSE(isReachable(top / ".claude"));
  EXPECT_FALSE(isReachable(root / GetParam().moved)) << "nothing is written at the former place";
}

TEST_P(MovedFolder, UpdatesWithItsEditsAndItsServer) {
  replaceIn(top / ".claude/skills/kit/SKILL.md", "\ntop\n", "\nmy line\n");
  registry.publish(withEveryPart("kit", "1.1.0", "kit"));
  EXPECT_THAT(runInScope({"update", "--mcp", "kit"}), Succeeds());
  EXPECT_THAT(readFile(top / ".claude/skills/kit/SKILL.md"),
              AllOf(HasSubstr("my line"), HasSubstr("kit 1.1.0")));
  EXPECT_THAT(readFile(top / ".codex/config.toml"), HasSubstr("kit 1.1.0"));
  EXPECT_EQ(runInScope({"history", "--json"}).json().size(), 4U);
}

INSTANTIATE_TEST_SUITE_P(Each, MovedFolder,
                         ::testing::Values(Move{{"Project"}, "project", "project", "moved"},
                                           Move{{"ProjectsParent"}, "work/app", "work", "moved/app"},
                                           Move{{"Home"}, "home", "home", "moved", true},
                                           Move{{"ProjectInHome"}, "home/app", "home", "moved/app"}),
                         byName);

using CopiedProject = ReconcileTest;

TEST_F(CopiedProject, LeavesTheOriginalItsFilesAndItsHistory) {
  registry.publish({"kit"});
  given({"add", "kit", "-a", "codex"});
  ASSERT_THAT(execute(root, {"cp", "-a", "project", "copy"}), Succeeds());
  EXPECT_THAT(runIn(root / "copy", {"remove", "kit"}), Succeeds());
  EXPECT_THAT(run({"verify"}), Succeeds("1 skill"));
  EXPECT_EQ(run({"history", "--json"}).json().size(), 1U);
}

class InstalledProject : public ReconcileTest {
 protected:
  InstalledProject() {
    registry.publish({"kit"});
    given({"add", "kit", "-a", "codex"});
  }

  std::size_t historyIn(const std::string& folder) const {
    return runIn(root / folder, {"history", "--json"}).json().size();
  }
};

TEST_F(InstalledProject, IsFollowedToAnotherFilesystemWhereMovingIsCopyingAndDeleting) {
  ASSERT_THAT(execute(root, {"cp", "-a", "project", "moved"}), Succeeds());
  removeTree(project);
  EXPECT_EQ(historyIn("moved"), 1U);
}

TEST_F(InstalledProject, IsFollowedThereAndBackAlthoughALinkTakesItsPlace) {
  renamePath(project, root / "moved");
  createLink(project, "moved");
  EXPECT_EQ(historyIn("moved"), 1U);
  removeTree(project);
  renamePath(root / "moved", project);
  EXPECT_THAT(run({"undo"}), Succeeds());
  EXPECT_FALSE(isReachable(project / ".agents"));
}

TEST_F(InstalledProject, IsFollowedIntoAFolderOfItsFormerName) {
  renamePath(project, root / "moved");
  createFolders(project);
  renamePath(root / "moved", project / "app");
  EXPECT_THAT(runIn(project / "app", {"undo"}), Succeeds());
  EXPECT_FALSE(isReachable(project / "app/.agents"));
}

TEST_F(InstalledProject, LeavesNothingToANewProjectOnceItIsDeleted) {
  removeTree(project);
  newRepository("other");
  EXPECT_EQ(historyIn("other"), 0U);
}

}  // namespace
}  // namespace skills::test
