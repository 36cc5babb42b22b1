// A file that cannot be read or deleted troubles its own skill, and nothing else.

#include "tests/end-to-end/reconcile/reconcile_fixture.hpp"

namespace skills::test {
namespace {

class OneBadFile : public PermissionsTest {
 protected:
  OneBadFile() {
    TestPlugin bad = withEveryPart("bad", "1.0.0", "bad");
    bad.files["skills/sibling/SKILL.md"] = skillText("sibling");
    registry.publishAll({bad, {"good"}, {"third"}});
    given({"add", "bad", "good", "-a", "claude-code"});
  }

  void leaveAnotherUsersCache() const {
    writeFiles(project, {{".claude/skills/bad/__pycache__/tool.pyc", "Compiled"}});
    restrict(project / ".claude/skills/bad/__pycache__", 0555);
  }

  void expectOtherPluginsToChange() {
    registry.publish({"good", "1.1.0"});
    EXPECT_THAT(runAsUser({"add", "third", "-a", "claude-code"}), Succeeds());
    EXPECT_THAT(runAsUser({"update", "good"}), Succeeds("1.1.0"));
    EXPECT_THAT(runAsUser({"disable", "good"}), Succeeds());
    EXPECT_THAT(runAsUser({"remove", "good"}), Succeeds());
    EXPECT_FALSE(isReachable(project / ".claude/skills/good"));
    EXPECT_THAT(runAsUser({"undo"}), Succeeds());
  }
};

TEST_F(OneBadFile, ThatCannotBeDeletedIsAWarningOfRemove) {
  leaveAnotherUsersCache();
  const Outcome outcome = runAsUser({"remove", "bad"});
  EXPECT_THAT(outcome, Succeeds("warning"));
  EXPECT_FALSE(isReachable(project / ".claude/skills/bad/SKILL.md"));
  EXPECT_THAT(runAsUser({"list"}).err, Not(HasSubstr("interrupted")));
  expectOtherPluginsToChange();
}

TEST_F(OneBadFile, ThatCannotBeDeletedDoesNotStopWritesAfterAnUpdate) {
  leaveAnotherUsersCache();
  registry.publish(withEveryPart("bad", "1.1.0", "bad"));
  EXPECT_THAT(runAsUser({"update", "bad"}), Succeeds());
  EXPECT_THAT(readFile(project / ".claude/skills/bad/SKILL.md"), HasSubstr("bad 1.1.0"));
  expectOtherPluginsToChange();
}

struct Unreadable : Named {
  /// Below `.claude`: a file to write, and the entry that is then closed to the user.
  std::string file;
  std::string closed;
};

class OneUnreadable : public OneBadFile, public ::testing::WithParamInterface<Unreadable> {
 protected:
  OneUnreadable() {
    writeFiles(project / ".claude", {{GetParam().file, skillText("bad")}});
    restrict(project / ".claude" / GetParam().closed, 0);
  }
};

TEST_P(OneUnreadable, DoesNotStopAListing) {
  EXPECT_THAT(runAsUser({"list"}), Succeeds("good@acme"));
  EXPECT_THAT(runAsUser({"list", "--json"}), Succeeds("good@acme"));
  EXPECT_THAT(runAsUser({"list", "-a", "claude-code"}), Succeeds("good"));
}

TEST_P(OneUnreadable, IsAFindingBesideTheOthers) {
  removeTree(project / ".claude/skills/good");
  const Outcome outcome = runAsUser({"doctor", "--json"});
  ASSERT_THAT(outcome, Exits(3));
  EXPECT_THAT(outcome.json()["findings"].dump(), AllOf(HasSubstr("/bad"), HasSubstr("skills/good")));
  EXPECT_THAT(runAsUser({"verify"}), Exits(3, "skills/good"));
  runAsUser({"doctor", "--fix"});
  EXPECT_TRUE(isReachable(project / ".claude/skills/good/SKILL.md"));
}

TEST_P(OneUnreadable, DoesNotStopChangesToOtherPlugins) {
  expectOtherPluginsToChange();
}

TEST_P(OneUnreadable, DoesNotStopChangesToAnotherSkillOfItsPlugin) {
  EXPECT_THAT(runAsUser({"disable", "sibling"}), Succeeds());
  EXPECT_THAT(runAsUser({"remove", "sibling"}), Succeeds());
  EXPECT_FALSE(isReachable(project / ".claude/skills/sibling"));
}

TEST_P(OneUnreadable, DoesNotStopAnUpdateOfAllPlugins) {
  registry.publishAll({withEveryPart("bad", "1.1.0", "bad"), {"good", "1.1.0"}});
  runAsUser({"update"});
  EXPECT_THAT(readFile(project / ".claude/skills/good/SKILL.md"), HasSubstr("1.1.0"));
}

INSTANTIATE_TEST_SUITE_P(
    Each, OneUnreadable,
    ::testing::Values(Unreadable{{"SkillText"}, "skills/bad/SKILL.md", "skills/bad/SKILL.md"},
                      Unreadable{{"AddedFile"}, "skills/bad/notes.md", "skills/bad/notes.md"},
                      Unreadable{{"AddedFolder"}, "skills/bad/notes/one.md", "skills/bad/notes"},
                      Unreadable{{"Command"}, "commands/bad.md", "commands/bad.md"},
                      Unreadable{{"UsersOwnSkill"}, "skills/bad-too/SKILL.md", "skills/bad-too/SKILL.md"}),
    byName);

}  // namespace
}  // namespace skills::test
