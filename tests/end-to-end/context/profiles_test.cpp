#include "tests/end-to-end/context/context_fixture.hpp"

namespace skills::test {
namespace {

class Profiles : public ContextTest {
 protected:
  void fill(const std::string& options = "") const {
    for (const char* name : {"one", "two"}) {
      addSkill(name, fmt::format("--profile {}{}", name, options));
    }
  }
};

TEST_F(Profiles, AreOffUntilChosenAndChangeNoTrackedFile) {
  givenLine("add " + manySkills("s", 1) + " -y -a claude-code codex");
  EXPECT_THAT(runLine("add " + pair + " -s one --profile one"),
              Succeeds("stays off until `skills profile one`"));
  addSkill("two", "--profile two");
  EXPECT_EQ(skillsIn(project), "s-000");
  commitAll(project);
  EXPECT_THAT(git(project, {"ls-files"}), Not(HasSubstr("one")));

  for (const auto& [words, skills] : std::vector<std::pair<std::string, std::string>>{
           {"one", "one s-000"}, {"two", "s-000 two"}, {"one two", "one s-000 two"}, {"none", "s-000"}}) {
    EXPECT_THAT(runLine("profile --offline " + words), Succeeds());
    EXPECT_EQ(skillsIn(project), skills);
    EXPECT_EQ(listedAs("described"), skills);
    EXPECT_EQ(gitStatus(), "");
    EXPECT_THAT(runLine("verify"), Succeeds());
  }
  givenLine("undo -y");
  EXPECT_THAT(column("profile", "chosen"), ElementsAre(Pair("one", "true"), Pair("two", "true")));
  EXPECT_EQ(skillsIn(project), "one s-000 two");
  EXPECT_THAT(runLine("profile tow"), Exits(3, "did you mean `two`"));
}

TEST_F(Profiles, EachCopyKeepsItsEditsWithoutABackup) {
  fill();
  givenLine("profile one");
  for (const char* folder : {".agents", ".claude"}) {
    File::openToAppend(project / folder / "skills/one/SKILL.md").write(folder);
  }
  replaceFile(project / ".agents/skills/one/.env", "KEY=1\n");
  const Files before = readFiles(project);
  givenLine("profile two");
  givenLine("profile one");
  EXPECT_EQ(readFiles(project), before);
  EXPECT_EQ(backups(), "");
}

TEST_F(Profiles, KeepConsentAndRunNothingThatIsOff) {
  ASSERT_THAT(add("--hooks --mcp gate --profile guard"), Succeeds());
  commitAll(project);
  EXPECT_THAT(marks(), IsEmpty());
  for (int round = 0; round < 2; ++round) {
    givenLine("profile guard");
    EXPECT_EQ(marks(), first);
    EXPECT_EQ(gitStatus(), "");
    givenLine("profile none");
    EXPECT_THAT(marks(), IsEmpty());
  }
  replaceFile(project / "README.md", "Ours.\n");
  cloneForTeammate();
  EXPECT_THAT(teammate.run({"profile", "guard"}), Succeeds("withheld"));
  EXPECT_THAT(teammatesMarks(), IsEmpty());
}

TEST_F(Profiles, WriteNoEntryToAFileOfTheTeam) {
  replaceFile(project / ".codex/config.toml", "model = \"x\"\n");
  commitAll(project);
  ASSERT_THAT(add("--mcp gate --profile guard"), Succeeds());
  commitAll(project);
  EXPECT_THAT(runLine("profile guard"), Succeeds("Codex has no personal route"));
  EXPECT_EQ(gitStatus(), "");
}

TEST_F(Profiles, LeaveAFileThatTheTeamComesToNeed) {
  ASSERT_THAT(add("--mcp gate --profile guard"), Succeeds());
  EXPECT_THAT(runLine("profile guard"), Succeeds("Git ignores .codex/config.toml"));
  commitAll(project);
  const std::string other =
      pushed("other", {{".claude-plugin/plugin.json", R"({"name": "other"})"},
                       {".mcp.json", R"({"mcpServers": {"clock": {"command": "cat"}}})"}});
  EXPECT_THAT(runLine("add " + other + " -y -a codex --mcp clock"), Succeeds("Codex has no personal route"));
  EXPECT_THAT(gitStatus(), HasSubstr(".codex/"));
  commitAll(project);
  EXPECT_THAT(git(project, {"show", "HEAD:.codex/config.toml"}),
              AllOf(HasSubstr("clock"), Not(HasSubstr("gate"))));
  givenLine("profile none");
  givenLine("profile guard");
  EXPECT_EQ(gitStatus(), "");
}

TEST_F(Profiles, NeverHaveGitIgnoreInstructions) {
  const std::string rules = pushed(
      "rules", {{".claude-plugin/plugin.json", R"({"name": "rules"})"}, {"rules/kind.md", "Be kind.\n"}});
  givenLine("add " + rules + " -y -a codex --profile x");
  commitAll(project);
  EXPECT_THAT(runLine("profile x"), Succeeds("Codex has no personal route"));
  replaceFile(project / "AGENTS.md", "Mine.\n");
  EXPECT_THAT(gitStatus(), HasSubstr("AGENTS.md"));
  replaceFile(project / ".gitignore", "AGENTS.md\n");
  givenLine("install");
  EXPECT_THAT(readFile(project / "AGENTS.md"), AllOf(HasSubstr("Mine."), HasSubstr("Be kind.")));
}

TEST_F(Profiles, SetAsideAnEditedPartOfAWholePluginOnlyByForce) {
  trustProject();
  const std::string source = manySkills("s", 2);
  givenLine("add " + source + " -y -a claude-code --layout plugin");
  givenLine("add " + source + " -y -s s-001 --profile x");
  givenLine("profile x");
  const Path file = project / ".claude/skills/s/skills/s-001/SKILL.md";
  replaceFile(file, readFile(file) + "Mine.\n");
  EXPECT_THAT(runLine("profile none"), Exits(3, "you edited what would leave its folder"));
  EXPECT_THAT(runLine("profile none --force"), Succeeds("Backup of"));
  EXPECT_EQ(listedAs("described"), "s:s-000");
  givenLine("undo -y");
  EXPECT_THAT(readFile(file), HasSubstr("Mine."));
}

TEST_F(Profiles, RenameWhatIsUnedited) {
  fill();
  givenLine("profile one");
  const auto inode = statusOf(project / ".claude/skills/one/SKILL.md").inode;
  givenLine("profile two");
  EXPECT_EQ(statusOf(project / ".claude/skills.disabled/one/SKILL.md").inode, inode);
  givenLine("undo -y");
  EXPECT_EQ(skillsIn(project), "one");
  EXPECT_THAT(runLine("verify"), Succeeds());
}

TEST_F(Profiles, BelongToOneWorktree) {
  fill();
  commitAll(project);
  givenLine("profile one");
  git(project, {"worktree", "add", "-q", root / "tree"});
  EXPECT_THAT(runIn(root / "tree", {"profile", "two"}), Succeeds());
  givenLine("install");
  EXPECT_EQ(skillsIn(project), "one");
  EXPECT_EQ(skillsIn(root / "tree"), "two");
}

TEST_F(Profiles, ACloneTakesTheDefaultsOrTheVariableAndFetchesNoMore) {
  addSkill("one", "--profile one");
  givenLine("add " + manySkills("s", 1) + " -y --profile many");
  editJson(project / "skills.json", [](Json& manifest) { manifest["defaultProfiles"] = {"one"}; });
  cloneForTeammate();
  renamePath(root / "s", root / "away");
  EXPECT_THAT(teammate.run({"install", "--frozen"}), Succeeds());
  EXPECT_EQ(skillsIn(teammate.project), "one");
  EXPECT_THAT(teammate.run({"verify"}), Succeeds("no chosen profile"));

  renamePath(root / "away", root / "s");
  teammate.environment.variables["SKILLS_PROFILE"] = "many";
  EXPECT_THAT(teammate.run({"verify"}), Exits(3, "not as the chosen profiles"));
  EXPECT_THAT(teammate.run({"install", "--frozen"}), Succeeds());
  EXPECT_EQ(skillsIn(teammate.project), "s-000");
  EXPECT_THAT(teammate.run({"verify"}), Succeeds());
  EXPECT_EQ(teammate.git(teammate.project, {"status", "--short"}), "");
  teammate.environment.variables["SKILLS_PROFILE"] = "mayn";
  EXPECT_THAT(teammate.run({"install", "--frozen"}), Exits(3, "SKILLS_PROFILE"));
}

TEST_F(Profiles, AnUpdateMovesWhatIsOffAndLeavesItOff) {
  fill();
  pushed("pair", pairFiles("new\n"));
  EXPECT_THAT(runLine("outdated"), Succeeds("outdated"));
  givenLine("update -y");
  EXPECT_EQ(skillsIn(project), "");
  givenLine("profile one --offline");
  EXPECT_THAT(readFile(project / ".agents/skills/one/SKILL.md"), HasSubstr("new\n"));
}

TEST_F(Profiles, TakeOnePartOfAWholePlugin) {
  givenLine("add kit -y -a claude-code codex --layout plugin");
  editJson(project / "skills.json", [](Json& manifest) { manifest["profiles"]["all"] = {"kit:commands/*"}; });
  givenLine("install");
  commitAll(project);
  EXPECT_FALSE(has(".claude/skills/kit/commands/go.md"));
  EXPECT_TRUE(has(".claude/skills/kit/agents/go.md"));
  givenLine("profile all");
  EXPECT_TRUE(has(".claude/skills/kit/commands/go.md"));
  EXPECT_EQ(gitStatus(), "");
  EXPECT_THAT(runLine("verify"), Succeeds());
}

TEST_F(Profiles, ADependencyFollowsWhatNeedsIt) {
  registry.publish({"lib", "1.0.0", {{"skills/lib/SKILL.md", skillText("lib")}}});
  for (const std::string name : {"app", "tool"}) {
    registry.publish(
        {name, "1.0.0", {{fmt::format("skills/{}/SKILL.md", name), skillText(name)}}, {{"lib", "^1"}}});
  }
  givenLine("add app -y -a codex --profile app");
  EXPECT_EQ(skillsIn(project), "");
  givenLine("profile app");
  EXPECT_EQ(skillsIn(project), "app lib");
  givenLine("profile none");
  givenLine("add tool -y");
  EXPECT_EQ(skillsIn(project), "lib tool");
  givenLine("remove tool");
  EXPECT_EQ(skillsIn(project), "");
}

TEST_F(Profiles, FollowARemovalAndNameATypo) {
  fill();
  givenLine("remove -s one");
  EXPECT_THAT(column("profile", "chosen"), ElementsAre(Key("two")));
  replaceIn(project / "skills.json", ":two", ":tow");
  EXPECT_THAT(runLine("install"), Succeeds("which is no locked plugin or part"));
  EXPECT_THAT(runLine("verify"), Exits(3, ":tow"));
}

TEST_F(Profiles, TheGlobalScopeHasThemToo) {
  fill(" -g");
  ASSERT_THAT(add("-g --hooks --mcp gate --profile two"), Succeeds());
  givenLine("profile one -g");
  EXPECT_EQ(listedAs("named", "codex"), "one");
  EXPECT_THAT(marks(), IsEmpty());
  givenLine("profile two -g");
  EXPECT_EQ(listedAs("described"), "guard:watch two");
  EXPECT_EQ(marks(), first);
  EXPECT_THAT(runLine("verify -g"), Succeeds());
  EXPECT_THAT(runLine("doctor"), Succeeds());
}

}  // namespace
}  // namespace skills::test
