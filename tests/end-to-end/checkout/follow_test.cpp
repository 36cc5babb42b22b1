#include "tests/end-to-end/checkout/checkout_fixture.hpp"
#include "tests/harness/terminal_session.hpp"

namespace skills::test {
namespace {

class Follow : public CheckoutTest {
 protected:
  Follow() {
    addSkill("one");
    commitAll(project);
  }

  void loseInstalledFiles() const { git(project, {"clean", "-qfdx"}); }

  /// What the agent's first start hook prints.
  Outcome startAgent(const Path& settings, const Sandbox& machine) const {
    return machine.execute(
        machine.project, {"sh", "-c", readJson(settings)["hooks"]["SessionStart"][0]["hooks"][0]["command"]});
  }
};

TEST_F(Follow, GitBringsEachCheckoutInStep) {
  addAgreed();
  commitAll(project);
  givenLine("follow");
  git(project, {"worktree", "add", "-q", "-b", "old", root / "tree"});
  EXPECT_EQ(skillsIn(root / "tree"), "one watch");
  EXPECT_EQ(runAsAgents(*this, root / "tree"), first);

  teammateRuns({"add", pair, "-s", "two"});
  EXPECT_THAT(pull(), Succeeds("skills: installed"));
  EXPECT_EQ(skillsIn(project), "one two watch");

  teammateRuns({"remove", "one", "-y"});
  writeFiles(project, {{"mine.txt", "Mine.\n"}});
  commitAll(project);
  EXPECT_THAT(pull(), Succeeds());
  EXPECT_EQ(skillsIn(project), "two watch");

  git(project, {"switch", "-q", "--detach", "old"});
  EXPECT_EQ(skillsIn(project), "one watch");
  EXPECT_THAT(runGit({"switch", "-q", "--orphan", "bare"}), Succeeds("skills: removed"));
  EXPECT_THAT(readFiles(project), IsEmpty());
  git(project, {"switch", "-q", "main"});
  EXPECT_EQ(marks(), first);
  git(project, {"reset", "-q", "--hard", "old"});
  EXPECT_EQ(skillsIn(project), "one watch");
  EXPECT_EQ(gitStatus(), "");
}

TEST_F(Follow, AutoActsOnlyWhereThisMachineOptedIn) {
  loseInstalledFiles();
  EXPECT_EQ(runLine("install --auto").out, "");
  EXPECT_EQ(runIn(home, {"install", "--auto"}).exitCode, 0);
  EXPECT_EQ(skillsIn(project), "");
  givenLine("follow");
  EXPECT_EQ(skillsIn(project), "one");

  loseInstalledFiles();
  ASSERT_THAT(execute(root, {"cp", "-a", project, root / "copy"}), Succeeds());
  EXPECT_THAT(runIn(root / "copy", {"install", "--auto"}), Succeeds());
  EXPECT_EQ(skillsIn(root / "copy"), "");
}

TEST_F(Follow, AutoSaysOneLineOrNothing) {
  givenLine("follow");
  loseInstalledFiles();
  const Outcome restored = runLine("install --auto");
  EXPECT_THAT(splitLines(restored.out), ElementsAre(HasSubstr("skills: installed")));
  EXPECT_EQ(restored.err, "");
  removeTree(root / "pair");
  const Outcome again = runLine("install --auto");
  EXPECT_EQ(again.out + again.err, "");

  replaceFile(project / "skills.lock", "{");
  EXPECT_THAT(runLine("install --auto"), Succeeds("skills.lock"));
  EXPECT_EQ(skillsIn(project), "one");
}

TEST_F(Follow, AutoAgreesToNothingAndSaysWhatIsOff) {
  addAgreed();
  commitAll(project);
  givenLine("follow");
  release(guardFiles("2"));
  teammateRuns({"update", "--hooks", "--mcp", "gate"});
  EXPECT_THAT(pull(), Succeeds("withheld until you agree"));
  EXPECT_THAT(marks(), IsEmpty());
  git(project, {"reset", "-q", "--hard", "HEAD~"});
  EXPECT_EQ(marks(), first);
}

TEST_F(Follow, AutoMergesEditsOrLeavesThePluginAlone) {
  givenLine("follow");
  const Path file = project / ".agents/skills/one/SKILL.md";
  replaceIn(file, "top", "mine");
  pushed("pair", pairFiles("top\n\nmiddle\n\nlast\n"));
  teammateRuns({"update"});
  ASSERT_THAT(pull(), Succeeds());
  const std::string merged = skillText("one", "mine\n\nmiddle\n\nlast\n");
  EXPECT_EQ(readFile(file), merged);

  pushed("pair", pairFiles("theirs\n\nmiddle\n\nlast\n"));
  teammateRuns({"update"});
  EXPECT_THAT(pull(), Succeeds("alone"));
  EXPECT_EQ(readFile(file), merged);
}

TEST_F(Follow, AutoChangesNoTrackedFile) {
  git(project, {"add", "-f", ".agents/skills/one"});
  commitAll(project);
  givenLine("follow");
  pushed("pair", pairFiles("New.\n"));
  teammateRuns({"update"});
  teammate.git(teammate.project, {"checkout", "HEAD~", "--", ".agents"});
  commitAll(teammate.project);
  EXPECT_THAT(pull(), Succeeds("which git tracks"));
  EXPECT_EQ(gitStatus(), "");
}

TEST_F(Follow, OneSourceThatIsGoneStopsNoOther) {
  ASSERT_THAT(add(), Succeeds());
  cloneForTeammate();
  removeTree(root / "upstream");
  EXPECT_THAT(teammate.run({"install"}), Not(Succeeds()));
  EXPECT_EQ(skillsIn(teammate.project), "");
  const Outcome outcome = teammate.run({"install", "--keep-going"});
  EXPECT_THAT(outcome, Not(Succeeds()));
  EXPECT_THAT(outcome.err, HasSubstr("cannot install " + upstream));
  EXPECT_EQ(skillsIn(teammate.project), "one");

  teammate.git(teammate.project, {"clean", "-qfdx"});
  EXPECT_THAT(teammate.run({"follow"}), Succeeds(upstream));
  EXPECT_EQ(skillsIn(teammate.project), "one");
  EXPECT_EQ(teammate.git(teammate.project, {"status", "--short"}), "");
}

TEST_F(Follow, HooksThatFireAtOnceLoseNothing) {
  addAgreed();
  commitAll(project);
  git(project, {"worktree", "add", "-q", root / "tree"});
  givenLine("follow");
  const Files installed = readFiles(project);
  loseInstalledFiles();
  const Outcome outcome = execute(
      root, {"sh", "-c", "for d in project tree project tree; do skills -C $d install --auto & done; wait"});
  EXPECT_EQ(splitLines(outcome.out).size(), 2U) << outcome;
  EXPECT_EQ(readFiles(project), installed);
  EXPECT_EQ(readFiles(root / "tree"), installed);
}

TEST_F(Follow, OffLeavesNoTraceAndNoHookIsOverwritten) {
  writeFiles(home, {{".claude/settings.json", "{\n\t\"model\": \"x\"\n}"},
                    {".codex/config.toml", ""},
                    {".copilot/config.json", "{}"}});
  writeFiles(project / ".git", {{"hooks/post-checkout*", "#!/bin/sh\necho theirs\n"}});
  const auto traces = [&] {
    return std::tuple(readFiles(home / ".claude"), readFiles(home / ".codex"), readFiles(home / ".copilot"),
                      readFiles(project / ".git/hooks"), readFile(project / ".git/config"),
                      filtered(filesBelow(project / ".git"), [&](const Path& each) {
                        return each.relativeTo(project).string().starts_with(".git/skills");
                      }));
  };
  git(project, {"switch", "-q", "-c", "both"});
  addSkill("two");
  commitAll(project);
  const auto before = traces();
  givenLine("follow");
  givenLine("follow");
  EXPECT_THAT(runGit({"switch", "-q", "main"}), Succeeds("theirs"));
  EXPECT_EQ(skillsIn(project), "one");
  EXPECT_EQ(readJson(home / ".claude/settings.json")["hooks"]["SessionStart"].size(), 1U);

  const Path other = newRepository("other");
  ASSERT_THAT(runIn(other, {"follow"}), Succeeds());
  givenLine("follow --off");
  EXPECT_TRUE(isReachable(home / ".codex/hooks.json"));
  ASSERT_THAT(runIn(other, {"follow", "--off"}), Succeeds());
  EXPECT_EQ(traces(), before);
}

TEST_F(Follow, LivesBesideHusky) {
  givenLine("follow");
  const std::string stub = "#!/bin/sh\n. \"$(dirname \"$0\")/h\"\n";
  writeFiles(
      project / ".husky/_",
      {{".gitignore", "*"},
       {"post-checkout*", stub},
       {"h",
        "s=$(dirname \"$(dirname \"$0\")\")/$(basename \"$0\"); [ ! -f \"$s\" ] || sh -e \"$s\" \"$@\"\n"}});
  git(project, {"config", "core.hooksPath", ".husky/_"});
  const bool hasConfigHooks =
      contains(splitLines(readFile(project / ".git/config")), "[hook \"skills-post-merge\"]");
  EXPECT_EQ(runLine("doctor").out.find("run `skills follow` again") == std::string::npos, hasConfigHooks);
  givenLine("follow");
  git(project, {"worktree", "add", "-q", root / "tree"});
  EXPECT_EQ(skillsIn(root / "tree"), "one");
  EXPECT_EQ(gitStatus(), "");
}

TEST_F(Follow, AnAgentsStartInstallsAndHasItReload) {
  createFolders(home / ".claude");
  givenLine("follow");
  loseInstalledFiles();
  const Json answer = startAgent(home / ".claude/settings.json", *this).json();
  EXPECT_THAT(answer.value("systemMessage", ""), HasSubstr("installed"));
  EXPECT_EQ(answer["hookSpecificOutput"]["reloadSkills"], true);
  EXPECT_EQ(skillsIn(project), "one");
  EXPECT_EQ(startAgent(home / ".claude/settings.json", *this).out, "");
}

TEST_F(Follow, TheSharedEntryInstallsInTheCloudAndElsewhereSaysWhatIsMissing) {
  givenLine("follow --shared");
  cloneForTeammate();
  const Path settings = teammate.project / ".claude/settings.json";
  EXPECT_THAT(startAgent(settings, teammate).json().value("systemMessage", ""), HasSubstr("`skills follow`"));
  EXPECT_EQ(skillsIn(teammate.project), "");
  teammate.environment.variables["CLAUDE_CODE_REMOTE"] = "true";
  EXPECT_THAT(startAgent(settings, teammate), Succeeds("reloadSkills"));
  EXPECT_EQ(skillsIn(teammate.project), "one");
  writeFiles(root, {{"bin/skills*", "#!/bin/sh\nexit 1\n"}});
  teammate.environment.variables["PATH"].insert(0, (root / "bin").string() + ":");
  EXPECT_THAT(startAgent(settings, teammate).json().value("systemMessage", ""), HasSubstr("not installed"));

  givenLine("follow --shared --off");
  EXPECT_EQ(git(project, {"diff", "HEAD~"}), "");
}

TEST_F(Follow, ATeamsIgnoreFileTakesThePlaceOfOursAndHidesNothingLess) {
  givenLine("follow");
  teammateRuns({"add", pair, "-s", "two"});
  ASSERT_THAT(pull(), Succeeds());
  replaceFile(teammate.project / ".claude/.gitignore", "theirs\n");
  commitAll(teammate.project);
  ASSERT_THAT(pull(), Succeeds());
  EXPECT_EQ(gitStatus(), "");
  removeTree(project / ".agents/skills/one/SKILL.md");
  EXPECT_THAT(runLine("install --auto"), Succeeds("skills: "));
}

TEST_F(Follow, AMovedCloneStaysFollowed) {
  givenLine("follow");
  const Path other = newRepository("other");
  ASSERT_THAT(runIn(other, {"follow"}), Succeeds());
  loseInstalledFiles();
  renamePath(project, root / "moved");
  ASSERT_THAT(runIn(other, {"follow", "--off"}), Succeeds());
  EXPECT_THAT(runIn(root / "moved", {"install", "--auto"}), Succeeds("installed"));
}

TEST_F(Follow, APluginThatIsOffForMeNeedsNoSource) {
  ASSERT_THAT(add(), Succeeds());
  cloneForTeammate();
  removeTree(root / "upstream");
  EXPECT_THAT(teammate.run({"install"}), Exits(1, "--keep-going"));
  ASSERT_THAT(teammate.run({"disable", upstream, "--local"}), Succeeds());
  for (const char* command : {"install", "follow", "verify", "doctor"}) {
    EXPECT_THAT(teammate.run({command}), Succeeds()) << command;
  }
  EXPECT_EQ(teammate.run({"install", "--auto"}).out, "");
  EXPECT_EQ(teammate.git(teammate.project, {"status", "--short"}), "");
}

TEST_F(Follow, UndoTakesBackMyCommandAndNotAHooksRun) {
  givenLine("follow");
  git(project, {"branch", "old"});
  addSkill("two");
  commitAll(project);
  git(project, {"switch", "-q", "old"});
  git(project, {"switch", "-q", "main"});
  EXPECT_THAT(runLine("undo"), Succeeds("undo add"));
  EXPECT_EQ(skillsIn(project), "one");
  EXPECT_EQ(git(project, {"diff", "old"}), "");
}

TEST_F(Follow, AnEntryThatACommitLacksBlocksNoSwitch) {
  addAgreed();
  git(project, {"commit", "-qam", "only the lock"});
  git(project, {"branch", "old"});
  commitAll(project);
  givenLine("follow");
  git(project, {"switch", "-q", "old"});
  EXPECT_TRUE(has(".codex/hooks.json"));
  EXPECT_THAT(runGit({"switch", "-q", "main"}), Succeeds());
  EXPECT_EQ(gitStatus(), "");
}

TEST_F(Follow, AHookRunsInAWorktreeWhosePathHasASpace) {
  ASSERT_THAT(add("--hooks"), Succeeds());
  commitAll(project);
  givenLine("follow");
  git(project, {"worktree", "add", "-q", "-b", "tree", root / "my tree"});
  EXPECT_THAT(runAsAgents(*this, root / "my tree"), ElementsAre("hook-1"));
}

TEST_F(Follow, ANewerRecordIsRefusedAndKept) {
  const std::string newer = R"({"formatVersion": 2})";
  replaceFile(environment.stateFolder() / "follow.json", newer);
  EXPECT_THAT(runLine("follow"), Exits(1, "follow.json"));
  EXPECT_EQ(readFile(environment.stateFolder() / "follow.json"), newer);
}

TEST_F(Follow, AFirstAddOnATerminalOffersIgnoringAndFollowing) {
  if (!TerminalSession::available()) {
    GTEST_SKIP() << "tmux is not installed";
  }
  const TerminalSession terminal(teammate, {"add", upstream, "--layout", "plugin", "-a", "codex"}, {140, 50});
  const auto answer = [&](const std::string& question, const std::string& keys) {
    terminal.waitFor(question);
    terminal.type(keys + "\n");
  };
  answer("Have git ignore", "");
  answer("Set them up?", "s");
  answer("echo hook-1", "y");
  answer("Go ahead?", "");
  answer("skills follow", "");
  EXPECT_THAT(terminal.finish(), Succeeds("Plugins now follow"));
  EXPECT_EQ(readJson(teammate.project / "skills.json")["gitignore"], true);
}

}  // namespace
}  // namespace skills::test
