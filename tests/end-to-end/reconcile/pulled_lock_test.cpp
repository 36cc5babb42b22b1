// After a pull, the lock names a version that the ignored skill folders do not hold yet.

#include "tests/end-to-end/reconcile/reconcile_fixture.hpp"

namespace skills::test {
namespace {

class PulledLock : public ReconcileTest {
 protected:
  static TestPlugin kit(const std::string& version, const std::string& secondSkill) {
    TestPlugin plugin = withEveryPart("kit", version, "kit");
    plugin.files[fmt::format("skills/{}/SKILL.md", secondSkill)] = skillText(secondSkill);
    return plugin;
  }

  /// Installs `source`, lets a teammate take what `release` puts out, and pulls the teammate's commit.
  void pullAnUpgrade(const std::string& source, const std::function<void()>& release) const {
    writeFiles(project, {{".gitignore", ".agents\n.claude\n"}});
    given({"add", source, "-a", "claude-code", "-y"});
    commitAll(project);
    release();
    teammate.git(teammate.project, {"pull", "-q", project, "main"});
    ASSERT_THAT(teammate.run({"update"}), Succeeds());
    commitAll(teammate.project);
    git(project, {"pull", "-q", teammate.project, "main"});
    removeTree(project / ".gitignore");
  }

  void editTheSkill() const { replaceIn(skill, "\ntop\n", "\nmy line\n"); }

  void expectTheNewVersionWithTheEdit() const {
    EXPECT_THAT(readFile(skill), AllOf(HasSubstr("my line"), HasSubstr("kit 1.1.0")));
    EXPECT_TRUE(isReachable(project / ".claude/skills/gained"));
    EXPECT_FALSE(isReachable(project / ".claude/skills/dropped"));
  }

  const Path skill = project / ".claude/skills/kit/SKILL.md";
};

TEST_F(PulledLock, OfAGitSourceIsBroughtToTheDiskByUpdate) {
  pullAnUpgrade(pushed("kit", kit("1.0.0", "dropped").files),
                [&] { pushed("kit", kit("1.1.0", "gained").files); });
  editTheSkill();
  EXPECT_NE(run({"outdated", "--json"}).json()[0]["status"], "current");
  EXPECT_THAT(run({"update"}), Succeeds());
  expectTheNewVersionWithTheEdit();
}

class PulledRelease : public PulledLock {
 protected:
  PulledRelease() {
    registry.publish(kit("1.0.0", "dropped"));
    pullAnUpgrade("kit", [&] { registry.publish(kit("1.1.0", "gained")); });
  }
};

TEST_F(PulledRelease, IsBroughtToTheDiskByUpdateWithEveryKindOfPart) {
  const std::string lock = readFile(project / "skills.lock");
  EXPECT_THAT(run({"update"}), AllOf(Succeeds(), Not(Succeeds("Nothing to change"))));
  EXPECT_EQ(readFile(project / "skills.lock"), lock);
  EXPECT_TRUE(cloneGetsTheSameParts(*this));
  EXPECT_EQ(backups(), "") << "nothing was edited";
}

TEST_F(PulledRelease, IsMergedWithAnEditByUpdate) {
  editTheSkill();
  replaceIn(project / ".claude/commands/kit.md", "\ntop\n", "\nmy line\n");
  EXPECT_THAT(run({"update"}), Succeeds());
  expectTheNewVersionWithTheEdit();
  EXPECT_THAT(readFile(project / ".claude/commands/kit.md"),
              AllOf(HasSubstr("my line"), HasSubstr("kit 1.1.0")));
}

TEST_F(PulledRelease, IsStillMergedAfterOtherCommandsHaveWritten) {
  editTheSkill();
  registry.publish({"other"});
  given({"add", "other", "-a", "claude-code"});
  given({"disable", "-s", "kit"});
  EXPECT_THAT(run({"update"}), Succeeds());
  expectTheNewVersionWithTheEdit();
}

TEST_F(PulledRelease, IsHeldBackByAConflictingEdit) {
  replaceIn(skill, "kit 1.0.0", "my line");
  const Files before = readFiles(project);
  EXPECT_THAT(run({"update"}), Exits(3, "SKILL.md"));
  EXPECT_EQ(readFiles(project), before);
}

TEST_F(PulledRelease, IsNotWhatOutdatedCallsInstalled) {
  const Json row = run({"outdated", "--json"}).json()[0];
  EXPECT_EQ(row["current"], "1.0.0");
  EXPECT_EQ(row["status"], "outdated");
}

TEST_F(PulledRelease, DoesNotHideThatTheInstalledOneIsRevoked) {
  registry.revoke("kit", "1.0.0", "Reads private files");
  EXPECT_EQ(run({"outdated", "--json"}).json()[0]["status"], "revoked");
  EXPECT_THAT(run({"doctor"}), Exits(3, "Reads private files"));
  EXPECT_THAT(run({"update"}), Succeeds());
  EXPECT_THAT(readFile(skill), HasSubstr("kit 1.1.0"));
}

TEST_F(PulledRelease, IsReportedByDoctorAndNotAsAnEdit) {
  const Json report = run({"doctor", "--json"}).json();
  EXPECT_THAT(report.dump(), AllOf(HasSubstr("1.0.0"), HasSubstr("1.1.0")));
  for (const Json& notice : report["notices"]) {
    EXPECT_NE(notice["kind"], "edited") << notice;
  }
}

TEST_F(PulledRelease, IsNoEditForDiff) {
  EXPECT_EQ(run({"diff", "--json"}).json(), Json::array());
  editTheSkill();
  EXPECT_THAT(run({"diff"}).out, AllOf(HasSubstr("+my line"), Not(HasSubstr("1.1.0"))));
}

TEST_F(PulledRelease, IsWhatDiffShowsAsUpstream) {
  EXPECT_THAT(run({"diff", "--upstream"}), Succeeds("-end kit 1.0.0\n+end kit 1.1.0"));
}

}  // namespace
}  // namespace skills::test
