#include "tests/end-to-end/teams/team.hpp"

namespace skills::test {
namespace {

using Dependencies = TeamTest;

TEST_F(Dependencies, ComeAndGoWithTheirDependants) {
  registry.publishAll({{"core", "1.0.0"},
                       {"core", "2.0.0"},
                       {"report", "1.0.0", {}, {{"core", "^1"}}},
                       {"slides", "1.0.0", {}, {{"core", ""}}}});
  ASSERT_THAT(run({"add", "report", "-a", "codex"}), Succeeds("needed by report"));
  ASSERT_THAT(run({"add", "slides", "-a", "claude-code"}), Succeeds());
  EXPECT_THAT(locked(), ElementsAre("core 1.0.0", "report 1.0.0", "slides 1.0.0"));
  EXPECT_THAT(readFile(project / "skills.json"), Not(HasSubstr("core")));
  EXPECT_TRUE(statusOf(project / ".claude/skills/core").exists());
  EXPECT_THAT(run({"list", "--tree"}), Succeeds("└─ core@acme 1.0.0 (signed, a dependency) for ^1"));
  EXPECT_THAT(run({"remove", "core"}), Exits(3, "report needs core"));

  ASSERT_THAT(run({"remove", "report"}), Succeeds());
  EXPECT_FALSE(statusOf(project / ".agents").exists());
  ASSERT_THAT(run({"update"}), Succeeds());
  EXPECT_THAT(locked(), ElementsAre("core 2.0.0", "slides 1.0.0"));
  ASSERT_THAT(run({"remove", "slides"}), Succeeds());
  EXPECT_THAT(readFiles(project), IsEmpty());
}

TEST_F(Dependencies, BacktrackAndAllowCycles) {
  registry.publishAll({{"app", "1.0.0", {}, {{"core", "^1"}}},
                       {"app", "2.0.0", {}, {{"core", "^1"}, {"absent", ""}}},
                       {"core", "1.0.0", {}, {{"app", "^1"}}}});
  ASSERT_THAT(run({"add", "app", "-a", "codex"}), Succeeds());
  EXPECT_THAT(locked(), ElementsAre("app 1.0.0", "core 1.0.0"));
  EXPECT_THAT(run({"list", "--tree"}), Succeeds("(see above)"));
  ASSERT_THAT(run({"remove", "app"}), Succeeds());
  EXPECT_THAT(locked(), IsEmpty());
}

TEST_F(Dependencies, AConflictIsExplainedAsChains) {
  registry.publishAll({{"core", "1.0.0"},
                       {"core", "2.0.0"},
                       {"charts", "1.0.0", {}, {{"core", "^2"}}},
                       {"report", "1.0.0", {}, {{"charts", ""}}},
                       {"slides", "1.0.0", {}, {{"core", "^1"}}}});
  ASSERT_THAT(run({"add", "slides", "-a", "codex"}), Succeeds());
  const Outcome outcome = run({"add", "report", "-a", "codex"});
  EXPECT_THAT(outcome,
              Exits(3,
                    "you ask for report@acme; report@acme 1.0.0 needs charts@acme; charts@acme 1.0.0 "
                    "needs core@acme ^2"));
  EXPECT_THAT(outcome.err, HasSubstr("slides@acme 1.0.0 needs core@acme ^1"));
  EXPECT_THAT(locked(), ElementsAre("core 1.0.0", "slides 1.0.0"));
}

TEST_F(Dependencies, ComeFromTheDependantsMarketplaceUnlessAnotherIsNamed) {
  RegistryBuilder other(*this, "other");
  other.publishAll({{"core", "9.0.0"}, {"fonts"}});
  registry.publishAll({{"core"}, {"report", "1.0.0", {}, {{"core", ""}, {"fonts@other", ""}}}});
  EXPECT_THAT(run({"add", "report", "-a", "codex"}), Exits(3, "other"));
  other.addTo(*this);
  ASSERT_THAT(run({"add", "report", "-a", "codex"}), Succeeds());
  EXPECT_THAT(locked(), ElementsAre("core 1.0.0", "fonts 1.0.0", "report 1.0.0"));
  EXPECT_TRUE(readJson(project / "skills.json")["marketplaces"].contains("other"));
}

TEST_F(Dependencies, OneThatWasAskedForStaysAfterItsDependant) {
  registry.publishAll({{"core"}, {"report", "1.0.0", {}, {{"core", ""}}}});
  ASSERT_THAT(run({"add", "report", "core", "-a", "codex"}), Succeeds());
  ASSERT_THAT(run({"remove", "report"}), Succeeds());
  EXPECT_THAT(locked(), ElementsAre("core 1.0.0"));
}

TEST_F(Dependencies, AFolderCanDependOnARegistrysPlugin) {
  registry.publish({"core"});
  writeFiles(project, {{"tools/.claude-plugin/plugin.json",
                        R"({"name": "tools", "dependencies": ["core", "absent"]})"},
                       {"tools/skills/lint/SKILL.md", skillText("lint")}});
  ASSERT_THAT(run({"add", "./tools", "-a", "codex"}), Succeeds("absent, which is left out"));
  EXPECT_THAT(locked(), ElementsAre("tools ", "core 1.0.0"));
}

TEST_F(Dependencies, AHeldBackPluginKeepsWhatItNeeds) {
  registry.publishAll({{"core", "1.0.0"}, {"report", "1.0.0", {}, {{"core", "^1"}}}, {"pdf"}});
  ASSERT_THAT(run({"add", "report", "pdf", "-a", "codex"}), Succeeds());
  replaceFile(project / ".agents/skills/report/SKILL.md", skillText("report", "Mine.\n"));
  registry.publishAll({{"core", "2.0.0"}, {"report", "2.0.0", {}, {{"core", "^2"}}}, {"pdf", "1.1.0"}});
  EXPECT_THAT(run({"update"}), Exits(3, "--on-conflict"));
  EXPECT_THAT(locked(), ElementsAre("core 1.0.0", "pdf 1.1.0", "report 1.0.0"));
}

}  // namespace
}  // namespace skills::test
