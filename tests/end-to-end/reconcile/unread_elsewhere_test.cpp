// The commands that install nothing do not take what they cannot read for empty either.

#include "tests/end-to-end/reconcile/reconcile_fixture.hpp"

namespace skills::test {
namespace {

using UnreadElsewhere = PermissionsTest;

TEST_F(UnreadElsewhere, AFolderOfAMarketplaceThatCannotBeListedIsNotOneWithoutMatches) {
  const Path shop =
      folderWith("shop", {{".claude-plugin/marketplace.json",
                           R"({"name": "shop", "plugins": [{"name": "office", "source": "./office"}]})"},
                          {"office/skills/zebra/SKILL.md", skillText("zebra")}});
  given({"marketplace", "add", shop});
  ASSERT_THAT(runAsUser({"search", "zebra"}), Succeeds("office@shop"));
  for (const char* folder : {"office/skills/zebra", "office/skills", "office"}) {
    restrict(shop / folder, 0);
    EXPECT_THAT(runAsUser({"search", "zebra"}), Exits(1, folder));
    EXPECT_THAT(runAsUser({"marketplace", "update", "shop"}), Exits(1, folder));
  }
}

TEST_F(UnreadElsewhere, ACatalogueThatCannotBeOpenedIsNotOneWithoutMatches) {
  registry.publish({.name = "zebra"});
  given({"search", "zebra"});
  restrict(environment.cacheFolder() / "marketplaces", 0);
  EXPECT_THAT(runAsUser({"search", "zebra", "--offline"}), Exits(1, "acme"));
  EXPECT_THAT(runAsUser({"cache", "list"}), Exits(1, "marketplaces"));
}

TEST_F(UnreadElsewhere, AConfigThatCannotBeReadIsNotTheDefaultOne) {
  restrict(environment.configFolder() / "config.json", 0);
  for (const Words& command :
       {Words{"config"}, {"marketplace", "list"}, {"search", "kit"}, {"cache", "prune"}}) {
    EXPECT_THAT(runAsUser(command), Exits(1, "config.json")) << command[0];
  }
}

TEST_F(UnreadElsewhere, ANeighbourThatCannotBeReadIsASkippedCheck) {
  writeFiles(project, {{"skills/good/SKILL.md", skillText("good")},
                       {"skills/shut/SKILL.md", skillText("shut")},
                       {"skills/README.md", "Not a skill."}});
  restrict(project / "skills/shut", 0);
  EXPECT_THAT(runAsUser({"audit", "--family", "skills/good"}).out,
              AllOf(HasSubstr("`shut` cannot be read"), HasSubstr("1 skipped")));
}

TEST_F(UnreadElsewhere, AManifestThatCannotBeReadDoesNotHideAnAgent) {
  writeFiles(project, {{"agent/", ""}, {"package.json", R"({"dependencies": {"eve": "1"}})"}});
  ASSERT_THAT(runAsUser({"runtimes", "--detected"}), Succeeds("eve"));
  restrict(project / "package.json", 0);
  EXPECT_THAT(runAsUser({"runtimes", "--detected"}), Exits(1, "package.json"));
}

}  // namespace
}  // namespace skills::test
