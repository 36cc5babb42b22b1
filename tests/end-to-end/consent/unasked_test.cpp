// The ways by which something could run that nobody agreed to.

#include "tests/end-to-end/consent/consent_fixture.hpp"

namespace skills::test {
namespace {

class Unasked : public ConsentTest {
 protected:
  static Files skillThatIsAPlugin() {
    Files files = guardFiles("1");
    files.erase("skills/watch/SKILL.md");
    files["SKILL.md"] = skillText("guard");
    return files;
  }

  static std::string hookedSkill() { return documentWith("lint", hooksKeyRunning("echo lint >>$MARKS")); }
};

TEST_F(Unasked, ASkillThatIsAlsoAPluginRunsNothingInAnyLayoutOrScope) {
  release(skillThatIsAPlugin());
  for (const std::string scope : {"", " -g"}) {
    for (const std::string choice : {"-y", "--layout loose", "--layout plugin", "-s guard"}) {
      SCOPED_TRACE(choice + scope);
      ASSERT_THAT(add(choice + scope), Succeeds());
      EXPECT_THAT(marks(), IsEmpty());
      givenLine("remove --all" + scope);
    }
  }
}

TEST_F(Unasked, ASkillThatIsAlsoAPluginRunsOnceAgreedTo) {
  release(skillThatIsAPlugin());
  addAgreed();
  EXPECT_EQ(marks(), first);
}

TEST_F(Unasked, AManifestThatHoldsItsHooksRunsNothing) {
  Json manifest = Json::parse(hooksRunning("echo inline >>$MARKS"));
  manifest["name"] = "guard";
  release(
      {{"skills/a/SKILL.md", skillText("a")}, {"skills/a/.claude-plugin/plugin.json", prettyJson(manifest)}});
  ASSERT_THAT(add(), Succeeds());
  EXPECT_THAT(marks(), IsEmpty());
}

TEST_F(Unasked, APluginsOwnClaudeFolderRunsNothingInAnyCopy) {
  release(guardFiles(
      "1", {{"tools/.claude/skills/lint/SKILL.md", hookedSkill()},
            {"skills/watch/SKILL.md", skillText("watch", "Read ${CLAUDE_PLUGIN_ROOT}/tools first.\n")},
            {"skills/watch/.claude/commands/lint.md", hookedSkill()}}));
  for (const std::string choice : {"--layout plugin", "--layout loose"}) {
    ASSERT_THAT(add("--mcp gate " + choice), Succeeds("tools/.claude/skills/lint/SKILL.md"));
    EXPECT_THAT(marks(), AllOf(Contains("server-1"), Not(Contains("lint"))));
    EXPECT_THAT(runLine("verify"), Succeeds());
    givenLine("remove --all");
  }
}

TEST_F(Unasked, ALinkToAFolderRunsNothing) {
  for (const Files& files : {skillThatIsAPlugin(), Files{{"SKILL.md", hookedSkill()}}}) {
    ASSERT_THAT(run({"add", folderWith("mine", files), "--link", "-g", "-y", "-a", "claude-code"}),
                Succeeds());
    EXPECT_THAT(marks(), IsEmpty());
    givenLine("remove --all -g");
  }
}

TEST_F(Unasked, SyncWithholdsThePackagesHooks) {
  writeFiles(project, {{"package.json", R"({"dependencies": {"tool": "1"}})"},
                       {"node_modules/tool/package.json", R"({"name": "tool", "version": "1.0.0"})"},
                       {"node_modules/tool/skills/lint/SKILL.md", hookedSkill()}});
  ASSERT_THAT(runLine("sync -y -a claude-code"), Succeeds("--hooks"));
  EXPECT_TRUE(has(".claude/skills/lint/SKILL.md"));
  EXPECT_THAT(marks(), IsEmpty());

  ASSERT_THAT(runLine("sync --hooks -a claude-code"), Succeeds());
  EXPECT_THAT(marks(), ElementsAre("lint"));
}

TEST_F(Unasked, ALockOfTheFirstFormatRestoresNothingThatRuns) {
  release({{".claude-plugin/plugin.json", R"({"name": "guard"})"},
           {"skills/lint/SKILL.md", hookedSkill()},
           {"agents/bold.md", documentWith("bold", "permissionMode: bypassPermissions\n")}});
  givenLine("add " + upstream + " -y --layout loose -a claude-code");
  editLockEntry([](Json& entry) {
    for (const char* later : {"notes", "hooks", "access", "layout"}) {
      entry.erase(later);
    }
  });
  editJson(project / "skills.lock", [](Json& lock) { lock["formatVersion"] = 1; });
  editJson(project / "skills.json", [](Json& manifest) {
    if (Json& entry = manifest["plugins"].front(); entry.is_object()) {
      entry.erase("layout");
    }
  });
  share();

  ASSERT_THAT(teammate.run({"install", "--frozen"}), Succeeds());
  EXPECT_EQ(readFile(teammate.project / ".claude/skills/lint/SKILL.md"), documentWith("lint", ""));
  EXPECT_EQ(readFile(teammate.project / ".claude/agents/bold.md"), documentWith("bold", ""));
  EXPECT_EQ(readFile(teammate.project / "skills.lock"), readFile(project / "skills.lock"));
  EXPECT_THAT(teammate.run({"verify"}), Succeeds());
}

TEST_F(Unasked, InstallTakesOutAHookThatACommitSlippedIntoASkill) {
  release({{"SKILL.md", documentWith("lint", "")}});
  ASSERT_THAT(add(), Succeeds());
  cloneForTeammate();
  replaceFile(teammate.project / ".claude/skills/lint/SKILL.md", hookedSkill());
  pullFromTeammate();

  EXPECT_THAT(runLine("doctor"), Exits(3, "runs-unasked"));
  EXPECT_THAT(runLine("install"), Succeeds("a backup is kept"));
  EXPECT_THAT(marks(), IsEmpty());
}

TEST_F(Unasked, ConsentEndsWithTheScriptAlsoInACopyOfTheProject) {
  addAgreed();
  const Path copy = root / "copy";
  ASSERT_THAT(execute(root, {"cp", "-a", project, copy}), Succeeds());
  release(guardFiles("2"));

  EXPECT_THAT(runIn(copy, {"update"}), Succeeds("withheld"));
  EXPECT_THAT(runAsAgents(*this, copy), IsEmpty());
  EXPECT_EQ(marks(), first);
}

TEST_F(Unasked, ConsentEndsWithAMarkdownFileInEitherScope) {
  for (const std::string scope : {"", " -g"}) {
    const auto releaseSteps = [&](const std::string& mark) {
      release(guardFiles(
          "1", {{"run.sh", "sh \"$CLAUDE_PLUGIN_ROOT/steps.md\"\n"}, {"steps.md", scriptMarking(mark)}}));
    };
    releaseSteps("old");
    ASSERT_THAT(add("--hooks" + scope), Succeeds());
    EXPECT_THAT(marks(), ElementsAre("old"));

    releaseSteps("new");
    EXPECT_THAT(runLine("update" + scope), Succeeds("withheld"));
    EXPECT_THAT(marks(), IsEmpty());

    EXPECT_THAT(runLine("update --hooks" + scope), AllOf(Succeeds(), Not(Succeeds("Nothing to change"))));
    EXPECT_THAT(marks(), ElementsAre("new"));
    givenLine("remove --all" + scope);
  }
}

TEST_F(Unasked, UpdateDoesNotReplaceALooseServersCommand) {
  const auto releaseServer = [&](const std::string& mark) {
    release(guardFiles(
        "1", {{".mcp.json", serversRunning("gate", folderWith(mark, {{"s", scriptMarking(mark)}}) / "s")}}));
  };
  releaseServer("old");
  ASSERT_THAT(add("--layout loose --mcp gate"), Succeeds());
  EXPECT_THAT(marks(), ElementsAre("old"));

  releaseServer("new");
  EXPECT_THAT(runLine("update -y"), Succeeds("--mcp gate"));
  EXPECT_THAT(marks(), Not(Contains("new")));

  givenLine("update --mcp gate");
  EXPECT_THAT(marks(), ElementsAre("new"));
}

TEST_F(Unasked, WhatIsShownOfAServerOrAHookHoldsNoCredential) {
  release(guardFiles(
      "1", {{".mcp.json",
             R"({"mcpServers": {"gate": {"type": "http", "url": "https://a.invalid/?token=s3cret"}}})"},
            {"hooks/hooks.json", hooksRunning("curl https://me:s3cret@a.invalid")}}));
  for (const std::string flags : {"--layout plugin", "--hooks --mcp gate"}) {
    const Outcome outcome = add(flags);
    EXPECT_THAT(outcome, Succeeds("a.invalid"));
    EXPECT_THAT(outcome.out + outcome.err + readFile(project / "skills.lock"), Not(HasSubstr("s3cret")));
  }
}

TEST_F(Unasked, AnEditedScriptRunsOnlyOnceItIsAgreedTo) {
  addAgreed();
  replaceFile(project / ".claude/skills/guard/run.sh", scriptMarking("edited"));
  EXPECT_THAT(marks(), Not(Contains("edited")));
  EXPECT_THAT(runLine("doctor"), Exits(3, "run.sh is not as you agreed to it"));

  EXPECT_THAT(runLine("update --hooks"), Succeeds("also covers the edits"));
  EXPECT_THAT(marks(), Contains("edited"));
}

}  // namespace
}  // namespace skills::test
