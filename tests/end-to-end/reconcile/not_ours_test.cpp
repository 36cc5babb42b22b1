// Every command deletes only what `skills` made, and nothing that the user has come to rely on.

#include "tests/end-to-end/reconcile/reconcile_fixture.hpp"

namespace skills::test {
namespace {

class NotOurs : public ReconcileTest {
 protected:
  NotOurs() { registry.publish(withEveryPart("kit", "1.0.0", "kit")); }
};

struct WayOut : Named {
  Words command;
};

class LastSkill : public NotOurs, public ::testing::WithParamInterface<WayOut> {
 protected:
  void takeOut() const {
    if (GetParam().command[0] == "install") {
      editJson(project / "skills.json", [](Json& manifest) { manifest["plugins"] = Json::object(); });
    }
    ASSERT_THAT(run(GetParam().command), Succeeds());
    EXPECT_FALSE(isReachable(project / ".agents/skills/kit"));
  }
};

TEST_P(LastSkill, LeavesTheFolderThatTheUserHasSinceLinkedTo) {
  given({"add", "kit", "-a", "codex"});
  writeFiles(project, {{".claude/skills", "-> ../.agents/skills"}});
  takeOut();
  EXPECT_EQ(kindIfReachable(project / ".claude/skills"), FileKind::Folder);
}

TEST_P(LastSkill, LeavesTheFolderThatItWasWrittenToThroughALink) {
  writeFiles(project, {{".claude/skills", "-> ../.agents/skills"}});
  given({"add", "kit", "-a", "claude-code", "codex"});
  takeOut();
  EXPECT_EQ(kindIfReachable(project / ".claude/skills"), FileKind::Folder);
}

TEST_P(LastSkill, LeavesTheEmptyFoldersAndSettingsThatWereThereBefore) {
  const Files theirs{{".agents/skills/", ""},
                     {".claude/agents/", ""},
                     {".claude/commands/", ""},
                     {".codex/config.toml", ""},
                     {".mcp.json", "{\"mcpServers\": {}}\n"}};
  writeFiles(project, theirs);
  given({"add", "kit", "-s", "*", "--mcp", "kit", "-a", "claude-code", "codex"});
  takeOut();
  EXPECT_THAT(readFiles(project), ::testing::IsSupersetOf(theirs));
}

INSTANTIATE_TEST_SUITE_P(Each, LastSkill,
                         ::testing::Values(WayOut{{"Remove"}, {"remove", "kit"}}, WayOut{{"Undo"}, {"undo"}},
                                           WayOut{{"Install"}, {"install"}}),
                         byName);

TEST_F(NotOurs, AGlobalFolderThatTheUserLinksToStays) {
  given({"add", "kit", "-g", "-a", "cline"});
  writeFiles(home, {{".claude/skills", "-> ../.agents/skills"}});
  given({"remove", "kit", "-g"});
  EXPECT_EQ(kindIfReachable(home / ".claude/skills"), FileKind::Folder);
}

TEST_F(NotOurs, ParkingTheLastSkillLeavesTheFolderThatTheUserLinksTo) {
  given({"add", "kit", "-a", "windsurf"});
  writeFiles(project, {{".claude/skills", "-> ../.windsurf/skills"}});
  given({"disable", "kit"});
  EXPECT_EQ(kindIfReachable(project / ".claude/skills"), FileKind::Folder);
}

TEST_F(NotOurs, SwitchingManySkillsOffAndOnInAnyOrderGivesTheSettingsBack) {
  TestPlugin many{"many"};
  for (const std::string name : {"one", "two", "three", "four"}) {
    many.files["skills/" + name + "/SKILL.md"] = skillText(name);
  }
  registry.publish(many);
  writeFiles(project, {{".claude/settings.json", "{ }"}});
  given({"add", "many", "-s", "*", "-a", "claude-code", "opencode"});
  const Files before = readFiles(project);
  given({"disable", "many@acme"});
  given({"enable", "four", "one"});
  EXPECT_THAT(readFile(project / ".claude/settings.json"), AllOf(HasSubstr("two"), Not(HasSubstr("four"))));
  given({"enable", "many@acme"});
  EXPECT_EQ(readFiles(project), before);
}

TEST_F(NotOurs, CleaningTheCacheLeavesOtherFilesInItsFolder) {
  given({"add", "kit", "-a", "codex"});
  const Files theirs{{"notes.md", "Mine"}, {"objects/notes.md", "Mine"}, {"git/my-clone/notes.md", "Mine"}};
  writeFiles(environment.cacheFolder(), theirs);
  for (const Words& command :
       {Words{"cache", "verify"}, {"cache", "prune", "--max-size", "1"}, {"cache", "clean"}}) {
    given(command);
    for (const auto& [path, text] : theirs) {
      ASSERT_TRUE(isReachable(environment.cacheFolder() / path)) << command[1] << " deleted " << path;
    }
  }
}

TEST_F(NotOurs, PruningBackupsLeavesOtherFilesAmongThem) {
  given({"add", "kit", "-a", "codex"});
  writeFiles(project, {{".agents/skills/kit/notes.md", "Edited"}});
  given({"remove", "kit"});
  const Path backup = run({"history", "--backups", "--json"}).json()[0]["path"].get<std::string>();
  writeFiles(backup.parent(), {{"keep-these/notes.md", "Mine"}});
  given({"history", "--prune", "-y"});
  EXPECT_FALSE(isReachable(backup));
  EXPECT_TRUE(isReachable(backup.parent() / "keep-these/notes.md"));
}

}  // namespace
}  // namespace skills::test
