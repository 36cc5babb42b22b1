#include "support/json/json.hpp"
#include "tests/end-to-end/sources/remotes.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {
namespace {

class ImportTest : public RemotesTest {
 protected:
  Outcome import(const std::string& source, std::vector<std::string> more = {}) const {
    more.insert(more.begin(),
                {"registry", "import", acme.folder.string(), source, "--keys", acme.keys.string()});
    return run(more);
  }

  std::string newest(const std::string& plugin) const { return acme.document(plugin).versions.at(0).version; }

  RegistryBuilder acme{*this};
};

TEST_F(ImportTest, PublishesOnlyWhatChangedWhateverUpstreamSaysOfVersions) {
  const auto release = [&](const std::string& version, const std::string& body) {
    push("o/shop", Files{{".claude-plugin/marketplace.json", R"({"name": "shop", "plugins": [
        {"name": "still", "source": "./", "skills": ["./still"]}, {"name": "bare", "source": "./bare"},
        {"name": "stated", "source": "./stated", "dependencies": ["still@shop"], "version": ")" +
                                                                 version + "\"}]}"}} +
                       skillsNamed({"still"}) + below("bare/skills", skillsNamed({"a"}, body)) +
                       below("stated/skills", skillsNamed({"b"}, body)));
    return import("o/shop");
  };
  EXPECT_THAT(release("1.2", "One.\n"), Succeeds("3 new"));
  EXPECT_EQ(newest("stated") + " " + newest("bare"), "1.2.0 0.1.0");
  const Files before = readFiles(acme.folder);
  EXPECT_THAT(import("o/shop"), Succeeds("0 new, 3 unchanged"));
  EXPECT_EQ(readFiles(acme.folder), before);

  EXPECT_THAT(release("1.2", "Two.\n"), Succeeds("2 new, 1 unchanged"));
  EXPECT_EQ(newest("stated") + " " + newest("bare"), "1.2.1 0.1.1");
  EXPECT_THAT(release("1.2.1", "Three.\n"), Succeeds("stated 1.2.2"));
  EXPECT_THAT(release("2.0.0-rc", "Three.\n"), Succeeds("1 new"));
  EXPECT_THAT(release("2.0.0-rc", "Four.\n"), Succeeds("stated 2.0.0-rc.1"));
  EXPECT_THAT(release("2.0.0", "One.\n"), Succeeds("bare 0.1.4"));

  acme.addTo(*this);
  ASSERT_THAT(add({"stated", "bare"}), Succeeds("signed"));
  EXPECT_EQ(installed(), skillsNamed({"a", "b"}, "One.\n") + skillsNamed({"still"}));
}

TEST_F(ImportTest, ARepositoryOfSkillsBecomesOnePlugin) {
  const Files skills = skillsNamed({"a", "b"}) + Files{{"a/run.sh*", "echo\n"}};
  push("o/My_Tools", below("skills/group", skills) + Files{{"README.md", "1"}});
  const Files before = readFiles(acme.folder);
  EXPECT_THAT(import("o/My_Tools", {"--dry-run"}), Succeeds("Would publish my_tools 0.1.0"));
  EXPECT_EQ(readFiles(acme.folder), before);
  EXPECT_THAT(import("o/My_Tools", {"--name", "tools"}), Succeeds("Published tools 0.1.0"));
  push("o/My_Tools", below("skills/group", skills) + Files{{"README.md", "2"}});
  EXPECT_THAT(import("o/My_Tools", {"--name", "tools"}), Succeeds("0 new"));
  push("o/solo", {{"SKILL.md", skillText("solo")}});
  EXPECT_THAT(import("o/solo"), Succeeds("Published solo"));

  acme.addTo(*this);
  ASSERT_THAT(add({"tools", "solo"}), Succeeds());
  EXPECT_EQ(installed(), skills + skillsNamed({"solo"}));
}

TEST_F(ImportTest, OneBadEntryIsSkippedAndTheRestAreSigned) {
  push("o/far", below("skills", skillsNamed({"far"})));
  push("o/shop", Files{{".claude-plugin/marketplace.json", R"({"name": "shop", "plugins": [
      {"name": "far", "source": {"source": "github", "repo": "o/far"}},
      {"name": "down", "source": {"source": "github", "repo": "o/down"}},
      {"name": "hidden", "source": "./hidden"}]})"}} +
                     below("hidden/skills", skillsNamed({"h"}, "Hi\U000E0041\U000E0042.\n")));
  EXPECT_THAT(import("o/shop"), Succeeds("1 new, 0 unchanged, 2 skipped"));
  EXPECT_THAT(import("o/shop", {"--strict"}), Exits(1, "down was skipped"));
  EXPECT_THAT(import("o/shop", {"--plugin", "hidden"}), Exits(3, "hidden text"));
  EXPECT_THAT(import("o/shop", {"--plugin", "fra"}), Exits(3, "did you mean `far`"));
  EXPECT_THAT(import("o/shop", {"--name", "x"}), Exits(2, "--plugin"));
  EXPECT_THAT(import("o/absent"), Exits(1));
}

TEST_F(ImportTest, NeverTakesOverANameOrRevivesARevokedRelease) {
  acme.publish({.name = "tools"});
  push("o/tools", skillsNamed({"a"}));
  EXPECT_THAT(import("o/tools"), Exits(3, "--force"));
  EXPECT_THAT(import("o/tools", {"--force"}), Succeeds("tools 1.0.1"));
  acme.revoke("tools", "1.0.1", "harmful");
  push("o/tools", skillsNamed({"a"}, "Mended.\n"));
  EXPECT_THAT(import("o/tools"), Succeeds("tools 1.0.2"));
  push("o/tools", skillsNamed({"a"}));
  EXPECT_THAT(import("o/tools"), Succeeds("0 new"));
}

TEST_F(ImportTest, NeverPublishesTheKeys) {
  for (const Files& files :
       {Files{{"SKILL.md", skillText("all")}}, Files{{"plugin.json", R"({"name": "all"})"}}}) {
    writeFiles(root, files);
    EXPECT_THAT(import(root.string()), Exits(3, "holds the keys"));
  }
}

}  // namespace
}  // namespace skills::test
