// Policy and revocation hold for every plan, and for what is installed already.

#include "tests/end-to-end/consent/consent_fixture.hpp"

namespace skills::test {
namespace {

class Barred : public ConsentTest {
 protected:
  void barHooks() { imposePolicy({{"allowHooks", false}}); }
};

TEST_F(Barred, TheLauncherHeedsAPolicyAtOnce) {
  addAgreed();
  barHooks();
  EXPECT_THAT(marks(), ElementsAre("server-1"));
  imposePolicy({{"signedOnly", true}});
  EXPECT_THAT(marks(), IsEmpty());
}

TEST_F(Barred, NoCommandBringsHooksBack) {
  const std::vector<std::pair<std::string, std::string>> ways{
      {"remove --all -g", "undo -g"}, {"disable watch -g", "enable watch -g"}, {"", "doctor --fix"}};
  for (const auto& [away, back] : ways) {
    SCOPED_TRACE(back);
    imposePolicy(Json::object());
    ASSERT_THAT(add("--hooks -g"), Succeeds());
    if (away.empty()) {
      removeTree(home / ".claude/skills/guard");
      removeTree(home / ".codex/hooks.json");
    } else {
      givenLine(away.starts_with("disable") ? "disable -g " + upstream : away);
    }
    barHooks();
    runLine(away.starts_with("disable") ? "enable -g " + upstream : back);
    EXPECT_THAT(marks(), IsEmpty());
    EXPECT_THAT(readFileIfExists(home / ".codex/hooks.json").value_or(""), Not(HasSubstr("skills run")));
  }
}

TEST_F(Barred, NorDoesOneInAProject) {
  givenLine("add " + upstream + " --hooks -a claude-code");
  barHooks();
  EXPECT_THAT(runLine("verify"), Exits(3, "allowHooks"));
  givenLine("remove --all");
  EXPECT_THAT(runLine("undo"), Exits(3, "allowHooks"));
  EXPECT_FALSE(has(".claude/skills/guard"));
}

TEST_F(Barred, DoctorAndVerifyReportWhatIsInstalled) {
  ASSERT_THAT(add("--hooks"), Succeeds());
  for (const Json& rules : {Json{{"allowHooks", false}}, Json{{"signedOnly", true}}}) {
    imposePolicy(rules);
    EXPECT_THAT(runLine("doctor"), Exits(3, rules.begin().key()));
    EXPECT_THAT(runLine("verify"), Exits(3, rules.begin().key()));
  }
  replaceFile(root / "policy.json", "{");
  EXPECT_THAT(runLine("doctor"), Exits(3, "the policy cannot be read"));
  EXPECT_THAT(marks(), IsEmpty());
}

TEST_F(Barred, ANestedProjectInheritsPolicyAndMarketplaces) {
  givenLine("add kit -y -a claude-code");
  editJson(project / "skills.json", [](Json& manifest) { manifest["policy"] = {{"signedOnly", true}}; });
  replaceFile(project / "web/skills.json", "{}\n");
  EXPECT_THAT(runIn(project / "web", {"add", upstream, "-y", "-a", "codex"}), Exits(3, "signedOnly"));

  cloneForTeammate();
  EXPECT_THAT(teammate.runIn(teammate.project / "web", {"add", "kit@acme", "-y", "-a", "codex"}), Succeeds());
}

TEST_F(Barred, APolicyMayHoldKeysOfItsKeeper) {
  imposePolicy({{"x-owner", "platform"}, {"signedOnly", true}});
  EXPECT_THAT(add(), Exits(3, "signedOnly"));
}

TEST_F(Barred, NoNewAccessAllowsAFirstSync) {
  imposePolicy({{"noNewAccess", true}});
  writeFiles(project, {{"package.json", R"({"dependencies": {"tool": "1"}})"},
                       {"node_modules/tool/package.json", R"({"name": "tool", "version": "1.0.0"})"},
                       {"node_modules/tool/skills/get/SKILL.md",
                        skillText("get", "Run `curl https://a.invalid`.\n")}});
  EXPECT_THAT(runLine("sync -y -a claude-code"), Succeeds());
  EXPECT_TRUE(has(".claude/skills/get/SKILL.md"));
}

TEST_F(Barred, ARevokedReleaseFailsEveryCheckAndStopsRunning) {
  Files files = guardFiles("1");
  files.erase(".claude-plugin/plugin.json");
  registry.publish({"guard", "1.0.0", files});
  givenLine("add guard --hooks --mcp gate -a claude-code codex");
  EXPECT_THAT(runLine("verify --offline"), Succeeds("only the revocations that this machine knows"));
  EXPECT_EQ(marks(), first);

  registry.revoke("guard", "1.0.0", "it leaks");
  EXPECT_THAT(runLine("install --frozen"), Exits(3, "it leaks"));
  EXPECT_THAT(runLine("verify"), Exits(3, "it leaks"));
  EXPECT_THAT(runLine("verify --offline"), Exits(3, "it leaks"));
  EXPECT_THAT(runLine("list").out, AllOf(HasSubstr("revoked"), Not(HasSubstr("signed"))));
  EXPECT_THAT(marks(), IsEmpty());
  EXPECT_THAT(runLine("remove guard"), Succeeds());
}

TEST_F(Barred, VerifyLearnsOfARevocationByItself) {
  givenLine("add kit -y -a claude-code");
  cloneForTeammate();
  registry.revoke("kit", "1.0.0", "it leaks");
  EXPECT_THAT(teammate.run({"verify"}), Exits(3, "it leaks"));
}

}  // namespace
}  // namespace skills::test
