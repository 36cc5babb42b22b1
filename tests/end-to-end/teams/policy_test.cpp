#include "tests/end-to-end/teams/team.hpp"

namespace skills::test {
namespace {

class Policies : public TeamTest {
 protected:
  static void imposeOn(Sandbox& machine, const Json& rules) {
    replaceFile(machine.root / "policy.json", prettyJson(rules));
    machine.environment.variables["SKILLS_POLICY"] = machine.root / "policy.json";
  }
};

TEST_F(Policies, AProjectCannotLoosenTheMachinesRules) {
  registry.publish({"pdf"});
  const Path folder = folderWith("local", {{"SKILL.md", skillText("local")}});
  imposeOn(*this, {{"signedOnly", true}});
  replaceFile(project / "skills.json", R"({"policy": {"signedOnly": false}})");
  EXPECT_THAT(run({"add", folder}), Exits(3, "signedOnly"));
  EXPECT_THAT(run({"add", folder, "-g"}), Exits(3, "signedOnly"));
  EXPECT_THAT(run({"add", "pdf"}), Succeeds());
}

TEST_F(Policies, ABarredSourceIsNeverContacted) {
  registry.publish({"pdf"});
  ASSERT_THAT(run({"add", "pdf", "-a", "codex"}), Succeeds());
  writeFiles(teammate.project, readFiles(project));
  imposeOn(teammate, {{"allowedSources", {"starter", "https://skills.example.com"}}});
  registry.serve().takeRequests();
  EXPECT_THAT(teammate.run({"install"}), Exits(3, "allowedSources"));
  EXPECT_THAT(teammate.run({"update"}), Exits(3, "allowedSources"));
  EXPECT_THAT(registry.serve().requests(), IsEmpty());
  EXPECT_THAT(teammate.run({"add", "find-skills", "-g"}), Succeeds());

  imposeOn(teammate, {{"allowedSources", {registry.location()}}});
  EXPECT_THAT(teammate.run({"install"}), Succeeds());
}

TEST_F(Policies, CanRequireTheRevocationCheck) {
  registry.publish({"pdf"});
  replaceFile(project / "skills.json", R"({"policy": {"requireRevocationCheck": true}})");
  ASSERT_THAT(run({"add", "pdf", "-a", "codex"}), Succeeds());
  EXPECT_THAT(run({"verify", "--offline"}), Exits(3, "policy"));
  removeTree(project / ".agents");
  EXPECT_THAT(run({"install", "--offline"}), Exits(3, "policy"));
  EXPECT_FALSE(statusOf(project / ".agents").exists());
  EXPECT_THAT(run({"install"}), Succeeds());
}

TEST_F(Policies, ANewReleaseWaitsAlsoWhenALockPinsIt) {
  registry.publishAll({{.name = "pdf", .version = "1.0.0", .date = currentTime() - std::chrono::days(30)},
                       {.name = "pdf", .version = "1.1.0", .date = currentTime()}});
  ASSERT_THAT(run({"add", "pdf", "-a", "codex"}), Succeeds("1.1.0"));
  share();
  imposeOn(teammate, {{"minimumReleaseAge", "7d"}});
  EXPECT_THAT(teammate.run({"install"}), Exits(3, "minimumReleaseAge"));
  registry.addTo(teammate);
  EXPECT_THAT(teammate.run({"add", "pdf@1.1.0", "-g"}), Exits(3, "minimumReleaseAge"));
  EXPECT_THAT(teammate.run({"add", "pdf", "-g"}), Succeeds("1.0.0"));
}

TEST_F(Policies, AMisspeltRuleIsAnError) {
  imposeOn(*this, {{"signedOnyl", true}});
  EXPECT_THAT(run({"add", "find-skills"}), Exits(1, "signedOnly"));
}

}  // namespace
}  // namespace skills::test
