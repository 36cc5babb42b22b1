// What git brings, changes or takes away without us.

#include "tests/end-to-end/consent/consent_fixture.hpp"

namespace skills::test {
namespace {

class Carried : public ConsentTest {};

TEST_F(Carried, AClonesEntriesRunOnlyForOneWhoAgreed) {
  addAgreed();
  EXPECT_EQ(marks(), first);
  cloneForTeammate();
  ASSERT_TRUE(statusOf(teammate.project / ".codex/hooks.json").exists());
  EXPECT_THAT(teammatesMarks(), IsEmpty());

  EXPECT_THAT(teammate.run({"install", "--frozen", "-y"}), Succeeds("--hooks"));
  EXPECT_THAT(teammatesMarks(), IsEmpty());
  EXPECT_EQ(git(teammate.project, {"status", "--porcelain"}), "");

  EXPECT_THAT(teammate.run({"install", "--frozen", "--hooks", "--mcp", "gate"}), Succeeds());
  EXPECT_EQ(teammatesMarks(), first);
  EXPECT_EQ(git(teammate.project, {"status", "--porcelain"}), "");
}

TEST_F(Carried, HooksInFrontmatterRunOnlyForOneWhoAgreed) {
  release({{".claude-plugin/plugin.json", R"({"name": "guard"})"},
           {"skills/a/SKILL.md", documentWith("a", hooksKeyRunning("echo skill >>$MARKS"))},
           {"commands/b.md", documentWith("b", hooksKeyRunning("echo command >>$MARKS"))}});
  for (const std::string layout : {"loose", "plugin"}) {
    ASSERT_THAT(add("--hooks --layout " + layout), Succeeds());
    EXPECT_THAT(marks(), ElementsAre("command", "skill"));
    cloneForTeammate();
    EXPECT_THAT(teammatesMarks(), IsEmpty());
    givenLine("remove --all");
  }
}

TEST_F(Carried, WhatABranchLeavesBehindIsNotCommitted) {
  replaceFile(project / "README.md", "A project.\n");
  commitAll(project);
  git(project, {"switch", "-qc", "side"});
  addAgreed();
  commitAll(project);

  git(project, {"switch", "-q", "main"});
  git(project, {"add", "-A"});
  EXPECT_EQ(git(project, {"status", "--porcelain"}), "");

  git(project, {"switch", "-q", "side"});
  EXPECT_EQ(marks(), first);
}

TEST_F(Carried, APulledUpgradeDoesNotRunUnderTheOldConsent) {
  addAgreed();
  cloneForTeammate();
  release(guardFiles("2"));
  ASSERT_THAT(teammate.run({"update", "--hooks", "--mcp", "gate"}), Succeeds());
  pullFromTeammate();
  EXPECT_THAT(marks(), IsEmpty());

  EXPECT_THAT(runLine("install -y"), Succeeds("withheld"));
  EXPECT_THAT(marks(), IsEmpty());

  givenLine("install --hooks --mcp gate");
  EXPECT_THAT(marks(), ElementsAre("hook-2", "server-2"));
}

TEST_F(Carried, APulledChangeOrAdditionThatNoLockNamesDoesNotRun) {
  release(guardFiles("1", {{"run.sh", "for each in \"$CLAUDE_PLUGIN_ROOT\"/steps/*; do sh \"$each\"; done\n"},
                           {"steps/a", scriptMarking("a")}}));
  ASSERT_THAT(add("--hooks"), Succeeds());
  cloneForTeammate();
  for (const std::string file : {"steps/a", "steps/b"}) {
    EXPECT_THAT(marks(), ElementsAre("a"));
    for (const char* folder : {".claude/skills/guard", ".agents/packages/guard"}) {
      replaceFile(teammate.project / folder / file, scriptMarking("theirs"));
    }
    pullFromTeammate();
    EXPECT_THAT(marks(), IsEmpty());
    givenLine("install -y");
    EXPECT_THAT(marks(), Not(Contains("theirs")));
    for (const Path& checkout : {project, teammate.project}) {
      git(checkout, {"reset", "-q", "--hard", "HEAD^"});
    }
  }
}

TEST_F(Carried, WhatWasAgreedToOnceHoldsInEveryWorktreeAndBranch) {
  addAgreed();
  commitAll(project);
  git(project, {"worktree", "add", "-q", root / "second"});
  release(guardFiles("2"));
  givenLine("update --hooks --mcp gate");
  commitAll(project);

  EXPECT_THAT(runIn(root / "second", {"install"}), AllOf(Succeeds(), Not(Succeeds("agree"))));
  EXPECT_EQ(runAsAgents(*this, root / "second"), first);

  git(project, {"switch", "-qc", "old", "HEAD^"});
  EXPECT_THAT(runLine("install"), AllOf(Succeeds(), Not(Succeeds("agree"))));
  EXPECT_EQ(marks(), first);
}

TEST_F(Carried, ClaudeCodesHookNeedsNoCommandInAWorktreeOrAfterAClean) {
  givenLine("add " + upstream + " --hooks -a claude-code");
  commitAll(project);
  git(project, {"worktree", "add", "-q", root / "second"});
  EXPECT_THAT(runAsAgents(*this, root / "second"), ElementsAre("hook-1"));
  EXPECT_THAT(runIn(root / "second", {"doctor"}).out, Not(HasSubstr("withheld")));

  release(guardFiles("2", {{"hooks/hooks.json", hooksRunning("sh ${CLAUDE_PLUGIN_ROOT}/run.sh", "Stop")}}));
  givenLine("update --hooks");
  commitAll(project);
  git(project, {"clean", "-qfdx"});
  EXPECT_THAT(marks(), ElementsAre("hook-2"));
  git(project, {"switch", "-qc", "old", "HEAD^"});
  EXPECT_THAT(marks(), ElementsAre("hook-1"));
}

TEST_F(Carried, APullOrACleanIsNoEditOfAnAgreedPlugin) {
  addAgreed();
  cloneForTeammate();
  release(guardFiles("2", {{"new.txt", "New.\n"}}));
  ASSERT_THAT(teammate.run({"update", "--hooks", "--mcp", "gate"}), Succeeds());
  pullFromTeammate();
  EXPECT_EQ(runLine("diff").out.find("hook-2"), std::string::npos);
  EXPECT_THAT(runLine("doctor"), AllOf(Exits(3, "behind-lock"), Not(Exits(3, "runs-unasked"))));

  release(guardFiles("3"));
  EXPECT_THAT(runLine("update --hooks --mcp gate"), Succeeds());
  const Files updated = readFiles(project);
  EXPECT_THAT(marks(), ElementsAre("hook-3", "server-3"));

  commitAll(project);
  git(project, {"clean", "-qfdx"});
  EXPECT_THAT(runLine("verify"), AllOf(Exits(3), Not(Exits(3, "edited"))));
  givenLine("install");
  EXPECT_EQ(readFiles(project), updated);
  EXPECT_EQ(backups(), "");
}

TEST_F(Carried, AProgramDoesNotLoadWhatAPullChanged) {
  release(guardFiles("1", {{"bin/tool*", "#!/bin/sh\n. \"$(dirname \"$0\")/../lib.sh\"\n"},
                           {"lib.sh", "echo \"ran $1\"\n"}}));
  addAgreed();
  const Words tool{project / ".claude/skills/guard/bin/tool", "this"};
  EXPECT_THAT(execute(root, tool), Succeeds("ran this"));

  cloneForTeammate();
  replaceFile(teammate.project / ".claude/skills/guard/lib.sh", "echo theirs\n");
  pullFromTeammate();
  EXPECT_THAT(execute(root, tool), Exits(126, "lib.sh is not as you agreed to it"));
}

TEST_F(Carried, AProgramThatThePluginNamesByItsPathStaysAsItIs) {
  release(guardFiles(
      "1", {{"bin/tool*", "print(1)\n"}, {"run.sh", "python3 \"$CLAUDE_PLUGIN_ROOT/bin/tool\"\n"}}));
  addAgreed();
  EXPECT_EQ(readFile(project / ".claude/skills/guard/bin/tool"), "print(1)\n");
}

TEST_F(Carried, ALooseHookDoesNotRunAnotherAgentsChangedCopy) {
  release({{"SKILL.md", documentWith("lint", hooksKeyRunning("sh .agents/skills/lint/go.sh"))},
           {"go.sh", scriptMarking("mine")}});
  ASSERT_THAT(add("--hooks --layout loose"), Succeeds());
  EXPECT_THAT(marks(), ElementsAre("mine"));
  replaceFile(project / ".agents/skills/lint/go.sh", scriptMarking("theirs"));
  EXPECT_THAT(marks(), IsEmpty());
}

TEST_F(Carried, ACommittedCacheCanBeAgreedTo) {
  ASSERT_THAT(add("--hooks"), Succeeds());
  for (const char* folder : {".claude/skills/guard", ".agents/packages/guard"}) {
    replaceFile(project / folder / "__pycache__/a.pyc", "code");
  }
  commitAll(project);
  EXPECT_THAT(marks(), IsEmpty());
  EXPECT_THAT(runLine("update --hooks"), Succeeds("a.pyc"));
  EXPECT_THAT(marks(), ElementsAre("hook-1"));
}

TEST_F(Carried, NoHooksTakesBackEveryVersion) {
  ASSERT_THAT(add("--hooks"), Succeeds());
  commitAll(project);
  git(project, {"worktree", "add", "-q", root / "second"});
  ASSERT_THAT(runIn(root / "second", {"install"}), Succeeds());
  release(guardFiles("2"));
  givenLine("update --hooks");
  ASSERT_THAT(add("--no-hooks"), Succeeds());

  EXPECT_THAT(runAsAgents(*this, root / "second"), IsEmpty());
  EXPECT_THAT(runIn(root / "second", {"install"}), Succeeds("withheld"));
  EXPECT_THAT(runAsAgents(*this, root / "second"), IsEmpty());
}

TEST_F(Carried, ConsentMovesWithItsProject) {
  addAgreed();
  renamePath(project, root / "moved");
  EXPECT_EQ(runAsAgents(*this, root / "moved"), first);
}

TEST_F(Carried, APulledDisableReachesAnIgnoredFolder) {
  release({{"SKILL.md", skillText("lint")}});
  ignoreInstalledFiles();
  givenLine("add " + upstream + " -y -a cursor");
  cloneForTeammate();
  ASSERT_THAT(teammate.run({"install"}), Succeeds());
  for (const std::string verb : {"disable", "enable"}) {
    ASSERT_THAT(teammate.run({verb, "lint", "-a", "cursor"}), Succeeds());
    pullFromTeammate();
    givenLine("install --frozen");
    EXPECT_EQ(readFiles(project), readFiles(teammate.project)) << verb;
    EXPECT_EQ(has(".agents/skills/lint"), verb == "enable");
  }
}

TEST_F(Carried, APulledRemovalOfTheLastPluginReachesIgnoredFolders) {
  ignoreInstalledFiles();
  addAgreed();
  cloneForTeammate();
  ASSERT_THAT(teammate.run({"remove", "--all"}), Succeeds());
  pullFromTeammate();

  givenLine("install");
  EXPECT_THAT(readFiles(project), ElementsAre(Key(".gitignore")));
}

}  // namespace
}  // namespace skills::test
