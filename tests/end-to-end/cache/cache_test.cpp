#include <fmt/format.h>

#include <future>
#include <string>
#include <vector>

#include "cache/store.hpp"
#include "support/files/system_calls.hpp"
#include "support/json/json.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class CacheCommand : public SandboxTest {
 protected:
  CacheCommand() {
    registry.publishAll({{.name = "pdf"}, {.name = "docx"}});
    registry.serve();
    registry.addTo(*this);
  }

  Outcome add(const std::string& source) const { return run({"add", source, "-a", "claude-code", "-y"}); }

  /// The labels of the listed items of one kind.
  std::vector<std::string> listed(const std::string& kind) const {
    std::vector<std::string> labels;
    for (const Json& item : run({"cache", "list", "--json"}).json()) {
      if (item.at("kind") == kind) {
        labels.push_back(item.at("label"));
      }
    }
    return labels;
  }

  Path cachedArchive() const {
    return cache / "objects" / registry.document("pdf").versions.at(0).archive.digest.hex();
  }

  RegistryBuilder registry{*this};
  const Path cache = environment.cacheFolder();
};

TEST_F(CacheCommand, ListsDownloadsMirrorsAndCataloguesAndCleansThemAll) {
  const Path upstream = newRepository("upstream");
  writeFiles(upstream, {{"skills/notes/SKILL.md", skillText("notes")}});
  git(upstream, {"add", "."});
  git(upstream, {"commit", "-m", "Add"});
  ASSERT_THAT(add("file://" + upstream.string()), Succeeds());
  ASSERT_THAT(add("pdf"), Succeeds());
  EXPECT_THAT(listed("download"), Contains(HasSubstr("pdf 1.0.0")));
  EXPECT_THAT(listed("git"), Contains(HasSubstr("upstream")));
  EXPECT_THAT(listed("marketplace"), Contains(HasSubstr("acme")));
  EXPECT_THAT(run({"cache", "list"}), Succeeds("prunes itself past 1"));

  EXPECT_THAT(run({"cache", "clean", "--dry-run"}), Succeeds("Would remove"));
  EXPECT_THAT(listed("download"), SizeIs(1));
  EXPECT_THAT(run({"cache", "clean"}), Succeeds("Removed"));
  EXPECT_EQ(run({"cache", "list", "--json"}).json(), Json::array());
  EXPECT_THAT(run({"verify"}), Succeeds());
  EXPECT_THAT(run({"search", "docx"}), Succeeds("docx"));
}

TEST_F(CacheCommand, CleanLeavesWhatIsInUseAndWhatIsNotOurs) {
  writeFiles(root, {{"elsewhere/file", "mine"}});
  writeFiles(cache, {{"notes.txt", "mine"}, {"git/link", "-> " + (root / "elsewhere").string()}});
  CacheStore otherCommand(cache);
  writeFiles(otherCommand.useFolder("git/busy", "busy"), {{"HEAD", "in use"}});
  EXPECT_THAT(run({"cache", "clean"}), Succeeds("another command is using it"));
  EXPECT_EQ(readFile(cache / "git/busy/HEAD"), "in use");
  EXPECT_EQ(readFile(cache / "notes.txt"), "mine");
  EXPECT_EQ(readFile(root / "elsewhere/file"), "mine");
}

TEST_F(CacheCommand, PruningItselfLeavesWhatIsNotOurs) {
  const Files theirs{{"objects/notes.md", "mine"},
                     {"partial/draft", "mine"},
                     {"git/clone/a", "mine"},
                     {"marketplaces/2024/a", "mine"}};
  writeFiles(cache, theirs);
  ASSERT_THAT(run({"config", "set", "cacheSize", "1"}), Succeeds());
  ASSERT_THAT(add("pdf"), Succeeds());
  EXPECT_THAT(readFiles(cache), ::testing::IsSupersetOf(theirs));
  EXPECT_THAT(listed("unfinished"), IsEmpty());
}

TEST_F(CacheCommand, VerifyDropsADamagedDownload) {
  ASSERT_THAT(add("pdf"), Succeeds());
  EXPECT_THAT(run({"cache", "verify"}), Succeeds("matches its digest"));
  replaceFile(cachedArchive(), "damaged");
  EXPECT_THAT(run({"cache", "verify", "--dry-run"}), Exits(4, "is damaged"));
  EXPECT_THAT(run({"cache", "verify"}), Succeeds("Removed 1 item"));
  EXPECT_THAT(listed("download"), IsEmpty());
}

TEST_F(CacheCommand, EveryFileInTheCacheMayBeDamaged) {
  ASSERT_THAT(add("pdf"), Succeeds());
  ASSERT_THAT(run({"search", "docx"}), Succeeds("docx"));
  for (const auto& [path, content] : readFiles(cache)) {
    if (!path.ends_with('/')) {
      replaceFile(cache / path, randomHex(content.size()));
    }
  }
  EXPECT_THAT(runIn(newRepository("second"), {"add", "pdf", "-a", "claude-code", "-y"}), Succeeds());
  EXPECT_THAT(run({"search", "docx"}), Succeeds("docx"));
  EXPECT_THAT(run({"cache", "verify"}), Succeeds("matches its digest"));
}

TEST_F(CacheCommand, PrunesByAgeAndBySize) {
  ASSERT_THAT(add("pdf"), Succeeds());
  const std::string left = "partial/" + randomHex(12);
  writeFiles(cache, {{left, "by a killed command"}});
  const std::chrono::nanoseconds age = std::chrono::days(40);
  ASSERT_FALSE(os::setModifyTime(cache / left, statusOf(cache / left).modifyTimeNs - age.count()));
  EXPECT_THAT(run({"cache", "prune", "--older-than", "50d"}), Succeeds("Nothing to remove"));
  EXPECT_THAT(run({"cache", "prune"}), Succeeds("Removed 1 item"));
  EXPECT_THAT(listed("download"), SizeIs(1));
  EXPECT_THAT(run({"cache", "prune", "--max-size", "10"}), Succeeds("Removed"));
  EXPECT_THAT(listed("download"), IsEmpty());
  EXPECT_THAT(run({"cache", "prune", "--older-than", "soon"}), Exits(2, "such as 12h or 30d"));
  EXPECT_THAT(run({"cache", "prune", "--max-size", "big"}), Exits(2, "such as 500MB"));
}

TEST_F(CacheCommand, TheCachePrunesItselfPastTheConfiguredSize) {
  ASSERT_THAT(run({"config", "set", "cacheSize", "1MB"}), Succeeds());
  registry.publishAll({{.name = "large",
                        .files = {{"skills/large/SKILL.md", skillText("large")},
                                  {"skills/large/data", randomHex(1'100'000)}}}});
  ASSERT_THAT(add("large"), Succeeds());
  EXPECT_THAT(listed("download"), Contains(HasSubstr("large")));
  ASSERT_THAT(add("pdf"), Succeeds());
  EXPECT_THAT(listed("download"), ::testing::ElementsAre(HasSubstr("pdf")));
}

TEST_F(CacheCommand, ThirtyTwoCommandsShareOneCacheWhileItIsCleaned) {
  std::vector<std::pair<Path, std::vector<std::string>>> commands;
  for (int number = 0; number < 8; ++number) {
    commands.push_back({newRepository(fmt::format("one-{}", number)), {"add", "pdf", "-a", "codex", "-y"}});
    commands.push_back(
        {newRepository(fmt::format("two-{}", number)), {"add", "pdf", "docx", "-a", "codex", "-y"}});
    commands.push_back({project, {"search", "docx"}});
    commands.push_back({project, {"cache", "clean"}});
  }
  std::vector<std::future<Outcome>> outcomes;
  outcomes.reserve(commands.size());
  for (const auto& command : commands) {
    outcomes.push_back(std::async(std::launch::async, [&] { return runIn(command.first, command.second); }));
  }
  for (std::size_t index = 0; index < commands.size(); ++index) {
    EXPECT_THAT(outcomes[index].get(), Succeeds(commands[index].second[0] == "search" ? "docx" : ""));
  }
}

}  // namespace
}  // namespace skills::test
