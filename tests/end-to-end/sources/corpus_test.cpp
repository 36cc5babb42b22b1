#include <set>

#include "support/json/json.hpp"
#include "tests/end-to-end/sources/remotes.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {
namespace {

/// Public marketplaces. One plugin in thirty is installed, or each one if SKILLS_TEST_WHOLE_CORPUS is set.
class MarketplaceCorpusTest : public RemotesTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    const auto archive = sharedPath("data/corpus/" + GetParam() + ".tar.gz");
    if (!archive) {
      GTEST_SKIP() << "the corpus is not here";
    }
    createFolders(upstream);
    ASSERT_THAT(execute(upstream, {"tar", "xzf", archive->string(), "--strip-components=1"}), Succeeds());
    commitAll("o/corpus");
    entries = parseJson(readFile(upstream / ".claude-plugin/marketplace.json"), {})["plugins"];
  }

  /// Each chosen local entry's name and folder.
  std::map<std::string, Path> localPlugins() const {
    const std::size_t step = Environment::ofThisProcess().get("SKILLS_TEST_WHOLE_CORPUS") ? 1 : 30;
    std::map<std::string, Path> plugins;
    std::size_t count = 0;
    for (const Json& entry : entries) {
      if (entry["source"].is_string() && count++ % step == 0) {
        plugins[entry["name"]] = upstream / entry["source"].get<std::string>();
      }
    }
    return plugins;
  }

  /// Each skill's files, whatever its folder is called.
  static std::multiset<Files> skillsIn(const Path& folder) {
    std::multiset<Files> skills;
    for (const FolderEntry& entry : listFolder(folder)) {
      if (statusOf(folder / entry.name / "SKILL.md").exists()) {
        skills.insert(readFiles(folder / entry.name));
      }
    }
    return skills;
  }

  void expectFoundInstalledAndRemoved(const std::string& name, const Path& folder,
                                      const std::string& marketplace) {
    SCOPED_TRACE(name);
    EXPECT_THAT(run({"search", name}), Succeeds(name + "@" + marketplace));
    const std::multiset<Files> expected = skillsIn(folder / "skills");
    const Outcome outcome = add({name});
    const Path intact = project / ".claude/skills" / name;
    const bool isIntact = statusOf(intact / ".claude-plugin").exists();
    EXPECT_THAT(outcome, Succeeds());
    EXPECT_TRUE(skillsIn(isIntact ? intact / "skills" : project / ".claude/skills") == expected) << outcome;
    EXPECT_THAT(run({"remove", name, "-y"}), Succeeds());
    EXPECT_EQ(readFiles(project / ".claude"), Files());
  }

  const Path upstream = remoteFolder("o/corpus");
  Json entries;
};

TEST_P(MarketplaceCorpusTest, AsAGitMarketplaceListsEveryEntryAndInstallsTheLocalOnes) {
  ASSERT_THAT(run({"marketplace", "add", "o/corpus", "--name", "corpus"}), Succeeds());
  std::set<std::string> missing;
  for (const Json& entry : entries) {
    missing.insert(entry["name"].get<std::string>());
  }
  for (const Json& row : run({"search", "--marketplace", "corpus", "--json"}).json()) {
    missing.erase(row["name"].get<std::string>());
  }
  EXPECT_THAT(missing, testing::IsEmpty());
  for (const auto& [name, folder] : localPlugins()) {
    expectFoundInstalledAndRemoved(name, folder, "corpus");
  }
}

TEST_P(MarketplaceCorpusTest, ThroughASignedRegistryKeepsEveryByte) {
  RegistryBuilder registry(*this);
  std::vector<std::string> arguments{"registry", "import", registry.folder.string(),
                                     "o/corpus", "--keys", registry.keys.string(),
                                     "--plugin"};
  for (const auto& [name, folder] : localPlugins()) {
    arguments.push_back(name);
  }
  ASSERT_THAT(run(arguments), Succeeds());
  EXPECT_THAT(run(arguments), Succeeds("0 new"));
  registry.serve();
  registry.addTo(*this);
  for (const auto& [name, folder] : localPlugins()) {
    expectFoundInstalledAndRemoved(name, folder, registry.name);
  }
}

INSTANTIATE_TEST_SUITE_P(Public, MarketplaceCorpusTest,
                         testing::Values("obra--superpowers", "wshobson--agents",
                                         "anthropics--knowledge-work-plugins"));

}  // namespace
}  // namespace skills::test
