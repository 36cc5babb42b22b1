#include <chrono>

#include "cache/archive.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Key;

class Export : public SandboxTest {
 protected:
  Outcome exportTo(const std::string& folder, const std::vector<std::string>& more = {}) const {
    std::vector<std::string> words{"registry", "export", registry.folder, "--out", folder};
    append(words, more);
    return run(words);
  }

  void publishKit(const std::string& version, const std::string& skill) {
    registry.publish(
        {.name = "kit",
         .version = version,
         .files = {{"skills/" + skill + "/SKILL.md", skillText(skill)},
                   {".claude-plugin/plugin.json", compactJson({{"name", "kit"}, {"version", version}})},
                   {".codex-plugin/plugin.json", R"({"name": "kit", "version": "0.0.1"})"},
                   {"run.sh*", "echo " + version}}});
  }

  Json exported(const std::string& path) const { return Json::parse(readFile(out / path)); }

  std::vector<std::string> listedPlugins() const {
    return mapped(exported(".claude-plugin/marketplace.json").at("plugins"), [](const Json& entry) {
      return entry.at("name").get<std::string>() + " " + entry.at("version").get<std::string>();
    });
  }

  std::vector<std::string> indexedSkills() const {
    return mapped(exported(".well-known/agent-skills/index.json").at("skills"),
                  [](const Json& entry) { return entry.at("name").get<std::string>(); });
  }

  RegistryBuilder registry{*this};
  const Path out = root / "out";
};

TEST_F(Export, BothFormsInstallTheNewestGoodRelease) {
  publishKit("1.0.0", "one");
  publishKit("1.1.0", "two");
  publishKit("1.2.0", "three");
  registry.yank("kit", "1.2.0");
  EXPECT_THAT(exportTo(out, {"--dry-run"}), Succeeds("Would export 1 plugin and 1 skill"));
  EXPECT_FALSE(isReachable(out));
  ASSERT_THAT(exportTo(out), Succeeds("check no signature"));
  EXPECT_THAT(listedPlugins(), ElementsAre("kit 1.1.0"));
  EXPECT_EQ(exported("plugins/kit/.codex-plugin/plugin.json")["version"], "1.1.0");
  EXPECT_EQ(statusOf(out / "plugins/kit/run.sh").executable(), platform.hasExecutableBit);
  EXPECT_EQ(exportTo(out, {"--json"}).json()["written"], 0);

  ASSERT_THAT(run({"marketplace", "add", out}), Succeeds());
  ASSERT_THAT(run({"add", "kit@acme", "-a", "codex"}), Succeeds());
  EXPECT_EQ(readFile(project / ".agents/skills/two/SKILL.md"), skillText("two"));

  const std::string url = registry.serve().url() + "/export";
  ASSERT_THAT(exportTo(registry.folder / "export", {"--url", url}), Succeeds("npx skills add " + url));
  const Path other = newRepository("other");
  ASSERT_THAT(runIn(other, {"add", url, "-a", "codex", "-y"}), Succeeds());
  EXPECT_EQ(readFile(other / ".agents/skills/two/SKILL.md"), skillText("two"));
}

TEST_F(Export, ARevocationGoesBackOrEmptiesThePlugin) {
  publishKit("1.0.0", "one");
  publishKit("2.0.0", "two");
  ASSERT_THAT(exportTo(out), Succeeds());

  registry.revoke("kit", "2.0.0", "leaks");
  removeTree(registry.archivePath("kit", "2.0.0"));
  ASSERT_THAT(exportTo(out), Succeeds("until each user removes them: two"));
  EXPECT_THAT(listedPlugins(), ElementsAre("kit 1.0.0"));
  EXPECT_THAT(indexedSkills(), ElementsAre("one"));
  EXPECT_FALSE(isReachable(out / "plugins/kit/skills/two"));

  registry.revoke("kit", "1.0.0", "leaks too");
  ASSERT_THAT(exportTo(out), Succeeds("next update: kit"));
  EXPECT_THAT(listedPlugins(), ElementsAre("kit 2.0.1-revoked"));
  EXPECT_THAT(readFiles(out / "plugins/kit"), ElementsAre(Key(".claude-plugin/plugin.json")));
  EXPECT_THAT(readFiles(out / ".well-known/agent-skills"), ElementsAre(Key("index.json")));
  EXPECT_THAT(indexedSkills(), IsEmpty());

  publishKit("2.0.1", "two");
  EXPECT_EQ(exportTo(out, {"--json"}).json()["revokedSkills"], Json::array({"one"}));
  EXPECT_THAT(listedPlugins(), ElementsAre("kit 2.0.1"));
}

TEST_F(Export, ARevokedSkillsNameGoesToNoOtherPlugin) {
  publishKit("1.0.0", "one");
  ASSERT_THAT(execute(root, {"sleep", "1"}), Succeeds());  // Dates have whole seconds.
  registry.publish({.name = "rival", .files = {{"skills/one/SKILL.md", skillText("one")}}});
  registry.revoke("kit", "1.0.0", "Leaks");
  ASSERT_THAT(exportTo(out), Succeeds("kit has a skill of that name"));
  EXPECT_THAT(indexedSkills(), ::testing::Not(::testing::Contains("one")));
}

TEST_F(Export, SaysWhatTheOtherToolsCannotTake) {
  const Files shared{{"skills/deploy/SKILL.md", skillText("deploy", "The first.\n")}};
  registry.publishAll({{.name = "zed", .files = shared, .date = currentTime() - std::chrono::days(1)},
                       {.name = "abe", .files = {{"skills/deploy/SKILL.md", skillText("deploy")}}},
                       {.name = "under_score"},
                       {.name = "gone"},
                       {.name = "needy", .dependencies = {{"zed", "^2"}, {"gone", ""}}}});
  registry.yank("gone", "1.0.0");
  EXPECT_THAT(exportTo(out), AllOf(Succeeds("deploy of abe is left out for `npx skills`: zed has"),
                                   Succeeds("under_score is left out of the marketplace"),
                                   Succeeds("gone is left out: every version is yanked"),
                                   Succeeds("needy needs zed ^2, but the export has only 1.0.0"),
                                   Succeeds("needy needs gone, which the export lacks")));
  EXPECT_THAT(listedPlugins(), ElementsAre("abe 1.0.0", "needy 1.0.0", "zed 1.0.0"));
  ASSERT_THAT(indexedSkills(), ElementsAre("deploy", "needy"));
  Spool spool(root);
  const std::string archive = exported(".well-known/agent-skills/index.json")["skills"][0]["url"];
  const FileTree files =
      unpackFiles(spool.addFile(out / ".well-known/agent-skills" / archive), spool, archive);
  EXPECT_THAT(findFile(files, "SKILL.md")->content.bytes(), HasSubstr("The first."));
}

TEST_F(Export, AFolderOfSubagentsIsListedByFile) {
  registry.publish({.name = "kit",
                    .files = {{".claude-plugin/plugin.json",
                               R"({"name": "kit", "version": "1.0.0", "agents": ["./team"]})"},
                              {"team/critic.md", skillText("critic")}}});
  ASSERT_THAT(exportTo(out), Succeeds());
  EXPECT_EQ(exported("plugins/kit/.claude-plugin/plugin.json")["agents"], Json::array({"./team/critic.md"}));
}

TEST_F(Export, TouchesOnlyWhatItWrote) {
  publishKit("1.0.0", "one");
  const Files own{{".claude-plugin/marketplace.json", "mine"}};
  EXPECT_THAT(exportTo(folderWith("own", own)), Exits(3, "not part of an export"));
  EXPECT_EQ(readFiles(root / "own"), own);

  ASSERT_THAT(exportTo(out), Succeeds());
  writeFiles(out, {{"README.md", "mine"}, {"plugins/kit/skills/one/notes.txt", "mine"}});
  EXPECT_THAT(run({"registry", "site", registry.folder, "--out", out}), Succeeds());
  registry.revoke("kit", "1.0.0", "leaks");
  EXPECT_THAT(exportTo(out), Succeeds("delete them: plugins/kit/skills/one/notes.txt"));
  EXPECT_THAT(readFiles(out / "plugins/kit/skills"), ElementsAre(Key("one/notes.txt")));
  EXPECT_TRUE(isReachable(out / "plugins/kit.html"));

  Json record = exported(".skills-export.json");
  record["files"].push_back("README.md");
  replaceFile(out / ".skills-export.json", prettyJson(record));
  EXPECT_THAT(exportTo(out), Exits(3, "no path that an export has"));
  EXPECT_EQ(readFile(out / "README.md"), "mine");
}

TEST_F(Export, NeverWritesThroughALink) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  publishKit("1.0.0", "one");
  ASSERT_THAT(exportTo(out), Succeeds());
  const Files mine{{"one/SKILL.md", "mine"}};
  removeTree(out / "plugins/kit/skills");
  createLink(out / "plugins/kit/skills", folderWith("mine", mine).string());
  EXPECT_THAT(exportTo(out), Exits(3, "not part of an export"));
  registry.revoke("kit", "1.0.0", "leaks");
  EXPECT_THAT(exportTo(out), Succeeds("delete them: plugins/kit/skills"));
  EXPECT_EQ(readFiles(root / "mine"), mine);
}

TEST_F(Export, RefusesBadInputBeforeItWrites) {
  publishKit("1.0.0", "one");
  EXPECT_THAT(exportTo("s3://bucket/plugins"), Exits(2, "--out must be a path"));
  EXPECT_THAT(run({"registry", "export", "https://acme.invalid", "--out", out}),
              Exits(2, "DIR must be a path"));
  EXPECT_THAT(exportTo(out, {"--url", "https://me:secret@acme.invalid"}), Exits(2, "credential"));
  EXPECT_THAT(exportTo(registry.folder / "targets"), Exits(3, "targets"));
  EXPECT_THAT(readFiles(project), IsEmpty());

  ASSERT_THAT(exportTo(out), Succeeds());
  const Files before = readFiles(out);
  const RegistryBuilder other(*this, "other");
  EXPECT_THAT(run({"registry", "export", other.folder, "--out", out}), Exits(3, "of the registry acme"));
  registry.publishAll({{.name = "able"}, {.name = "zed"}});
  replaceFile(registry.archivePath("zed", "1.0.0"), "damaged");
  EXPECT_THAT(exportTo(out), Exits(4, "cannot export zed 1.0.0"));
  EXPECT_EQ(readFiles(out), before);
}

}  // namespace
}  // namespace skills::test
