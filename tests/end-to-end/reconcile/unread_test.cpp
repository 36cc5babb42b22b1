// What cannot be read never counts as empty: a command gives the right answer, or fails.

#include "tests/end-to-end/reconcile/reconcile_fixture.hpp"

namespace skills::test {
namespace {

class Unread : public PermissionsTest {
 protected:
  Unread() { registry.publish(withEveryPart("kit", "1.0.0", "kit")); }

  /// `answer` is what stdout would hold if all could be read.
  void expectAnswerOrFailure(const Words& command, const std::string& answer) const {
    const Outcome outcome = runAsUser(command);
    EXPECT_TRUE(outcome.exitCode == 1 || outcome.exitCode == 3 ||
                outcome.out.find(answer) != std::string::npos)
        << join(command, " ") << ": " << outcome;
  }

  void expectFailure(const Words& command, const std::string& file) const {
    const Outcome outcome = runAsUser(command);
    EXPECT_THAT(outcome, AnyOf(Exits(1, file), Exits(2, file), Exits(3, file))) << join(command, " ");
  }
};

TEST_F(Unread, AReadOnlyCacheStillAnswersAnOfflineSearchOrFails) {
  given({"search", "kit"});
  ASSERT_THAT(execute(root, {"chmod", "-R", "a-w", environment.cacheFolder()}), Succeeds());
  expectAnswerOrFailure({"search", "kit", "--offline"}, "kit@acme");
  expectAnswerOrFailure({"search", "kit", "--offline", "--json"}, "kit");
  expectAnswerOrFailure({"find", "kit", "--offline"}, "kit@acme");
}

TEST_F(Unread, AMarketplaceThatNoLongerParsesIsNotOneWithoutMatches) {
  const Path shop =
      folderWith("shop", {{".claude-plugin/marketplace.json",
                           R"({"name": "shop", "plugins": [{"name": "pdf", "source": "./pdf"}]})"},
                          {"pdf/SKILL.md", skillText("pdf")}});
  given({"marketplace", "add", shop});
  replaceFile(shop / ".claude-plugin/marketplace.json", R"({"name": "shop", "plu)");
  removeTree(environment.cacheFolder());
  expectAnswerOrFailure({"search", "pdf", "--marketplace", "shop"}, "pdf@shop");
}

TEST_F(Unread, ADamagedLockOfNpxSkillsIsNotNothingToDo) {
  writeFiles(project, {{"skills-lock.json", R"({"version": 1, "skills": {"alpha": {"sour)"}});
  for (const char* command : {"install", "update", "outdated"}) {
    expectFailure({command}, "skills-lock.json");
  }
}

TEST_F(Unread, AnUnreadableGlobalLockOfNpxSkillsIsNotNothingToDo) {
  writeFiles(home, {{".agents/.skill-lock.json", R"({"version": 3, "skills": {}})"}});
  restrict(home / ".agents/.skill-lock.json", 0);
  for (const char* command : {"update", "outdated"}) {
    expectFailure({command, "-g"}, ".skill-lock.json");
  }
}

TEST_F(Unread, APackageWhoseManifestDoesNotParseKeepsItsSkills) {
  const std::string url = pushed("upstream", {{"skills/declared/SKILL.md", skillText("declared")}});
  writeFiles(project, {{"package.json", R"({"dependencies": {"pad": "1"}})"},
                       {"node_modules/pad/package.json", prettyJson({{"name", "pad"}, {"skills", {url}}})},
                       {"node_modules/pad/skills/pad/SKILL.md", skillText("pad")}});
  given({"sync", "-a", "codex"});
  replaceFile(project / "node_modules/pad/package.json", R"({"name": "pa)");
  expectFailure({"sync"}, "package.json");
  EXPECT_TRUE(isReachable(project / ".agents/skills/pad/SKILL.md"));
  EXPECT_TRUE(isReachable(project / ".agents/skills/declared/SKILL.md"));
}

TEST_F(Unread, ASourcesFileThatNoLongerParsesDoesNotDropWhatItDefined) {
  TestPlugin plugin = withEveryPart("local", "1.0.0", "local");
  plugin.files[".claude-plugin/plugin.json"] = R"({"name": "local", "dependencies": ["kit"]})";
  writeFiles(project / "local", plugin.files);
  given({"add", "./local", "-s", "*", "--mcp", "local", "-a", "claude-code"});
  const std::string lock = readFile(project / "skills.lock");
  for (const char* file : {".mcp.json", ".claude-plugin/plugin.json"}) {
    writeFiles(project / "local", plugin.files);
    replaceFile(project / "local" / file, "{");
    expectFailure({"update"}, file);
    ASSERT_EQ(readFile(project / "skills.lock"), lock) << file;
  }
}

TEST_F(Unread, AStateFolderThatCannotBeReadIsNotAnEmptyScope) {
  given({"add", "kit", "-g", "-a", "codex"});
  restrict(environment.stateFolder() / "scopes", 0);
  expectAnswerOrFailure({"list", "-g"}, "kit@acme");
  expectAnswerOrFailure({"verify", "-g"}, "1 skill");
  expectAnswerOrFailure({"outdated", "-g"}, "kit@acme");
  expectAnswerOrFailure({"history", "-g"}, "add kit");
}

TEST_F(Unread, ASkillsFolderThatCannotBeReadIsNotAnEmptyOne) {
  writeFiles(project, {{".agents/skills/mine/SKILL.md", skillText("mine")}});
  restrict(project / ".agents/skills", 0);
  expectAnswerOrFailure({"list"}, "mine");
  expectAnswerOrFailure({"list", "-a", "codex"}, "mine");
  expectFailure({"doctor"}, ".agents/skills");
}

TEST_F(Unread, SettingsThatDoNotParseAreNotSettingsWithoutSwitches) {
  given({"add", "kit", "-a", "claude-code"});
  given({"disable", "kit"});
  replaceFile(project / ".claude/settings.json", R"({"skillOverrides": {"kit": "of)");
  expectFailure({"verify"}, "settings.json");
  expectFailure({"enable", "kit"}, "settings.json");
  const Outcome listing = runAsUser({"list", "-a", "claude-code"});
  EXPECT_THAT(listing.out + listing.err, HasSubstr("settings.json"));
}

TEST_F(Unread, ASkillThatCannotBeReadDoesNotPassItsAudit) {
  writeFiles(project,
             {{"skills/good/SKILL.md", skillText("good")}, {"skills/shut/SKILL.md", "No frontmatter."}});
  restrict(project / "skills/shut", 0);
  expectFailure({"audit"}, "shut");
}

}  // namespace
}  // namespace skills::test
