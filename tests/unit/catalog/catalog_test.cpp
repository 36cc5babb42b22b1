#include <fmt/format.h>

#include <map>
#include <string>
#include <thread>
#include <vector>

#include "index/catalog/search_index.hpp"
#include "support/files/gzip.hpp"
#include "support/sqlite.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using Entries = std::vector<CatalogEntry>;
using Names = std::vector<std::string>;

Names search(const std::vector<SearchIndex*>& indexes, const SearchQuery& query) {
  Names names;
  for (const SearchHit& hit : SearchIndex::search(indexes, query)) {
    names.push_back(hit.entry.name);
  }
  return names;
}

SearchIndex indexOf(const Entries& entries) {
  SearchIndex index({});
  index.importEntries(entries, "1");
  return index;
}

Entries numbered(int count, const std::string& description = "A common tool.") {
  Entries entries;
  for (int number = 0; number < count; ++number) {
    entries.push_back({.name = fmt::format("p{}", number), .version = "1.0.0", .description = description});
  }
  return entries;
}

TEST(Shards, KeepEntriesExactlyInAnyOrder) {
  const CatalogEntry full{"b",    "1.2.3",    "Quotes \" and é",
                          "docs", {"x", "y"}, {{"one", "First."}, {"two", ""}}};
  const CatalogEntry bare{.name = "a"};
  EXPECT_EQ(encodeShard({full, bare}), encodeShard({bare, full}));
  EXPECT_EQ(decodeShard(encodeShard({full, bare}), {}), (Entries{bare, full}));
  EXPECT_EQ(indexOf({full, bare}).find("b"), full);
}

TEST(Shards, AreChosenByHashAndGrowWithTheRegistry) {
  EXPECT_EQ(ShardId::of("abc", 12).path(), "catalog/12-0ba7.json.gz");
  EXPECT_EQ(ShardId::of("abc", 0).path(), "catalog/0-0000.json.gz");
  EXPECT_EQ(ShardId::parse("catalog/12-0ba7.json.gz"), ShardId::of("abc", 12));
  for (const char* path : {"catalog/1-0002.json.gz", "catalog/99-0000.json.gz", "catalog/-",
                           "catalog/8-a3.json.gz", "plugins/a-b.json"}) {
    EXPECT_FALSE(ShardId::parse(path)) << path;
  }
  const std::map<std::uint64_t, unsigned> bits{{0, 0},      {63, 0},       {64, 1},
                                               {10'000, 8}, {100'000, 10}, {1'000'000, 12}};
  for (const auto& [plugins, expected] : bits) {
    EXPECT_EQ(shardBitsFor(plugins), expected) << plugins;
  }
}

TEST(Shards, RefuseWhatIsMalformed) {
  const std::map<std::string, std::string> cases{
      {R"({"formatVersion":1,"plugins":[{"name":"abc"},{"name":"abc"}]})", "repeated"},
      {R"({"formatVersion":1,"plugins":[{"name":"b"}]})", "another shard"},
      {R"({"formatVersion":1,"plugins":[{"name":"abc","keywords":"x"}]})", "keywords"},
      {R"({"formatVersion":2,"plugins":[]})", "newer"},
      {std::string(shardBytes.value + 1, ' '), "size of a catalogue shard"},
  };
  for (const auto& [text, problem] : cases) {
    std::string bytes;
    GzipWriter writer([&](std::string_view chunk) { bytes += chunk; });
    writer.write(text);
    writer.finish();
    EXPECT_THAT([&] { decodeShard(bytes, ShardId::of("abc", 1)); },
                ::testing::ThrowsMessage<Error>(::testing::HasSubstr(problem)));
  }
}

TEST(Search, WeighsNamesOverKeywordsOverDescriptions) {
  auto index =
      indexOf({{.name = "a", .skills = {{"one", "Reads a pdf."}}},
               {.name = "b", .description = "Reads a pdf, among many other kinds of file that people send."},
               {.name = "c", .keywords = {"pdf"}},
               {.name = "pdf-tools"},
               {.name = "pdf"},
               {.name = "unrelated"}});
  EXPECT_THAT(search({&index}, {"pdf"}), ElementsAre("pdf", "pdf-tools", "c", "b", "a"));
  EXPECT_THAT(search({&index}, {.text = "pdf", .limit = 1}), ElementsAre("pdf"));
}

TEST(Search, ForgivesTheWayAWordIsTyped) {
  auto index =
      indexOf({{.name = "cv", .description = "Écrit un résumé. Straße, smørrebrød."},
               {.name = "cluster", .description = "Kubernetes migrations and debugging for Next.js."},
               {.name = "chinese", .description = "自动代码审查工具"},
               {.name = "japanese", .description = "PDFファイルを翻訳する"},
               {.name = "korean", .description = "문서를 요약합니다"},
               {.name = "russian", .description = "Проверка орфографии"},
               {.name = "plus", .description = "Modern C++ idioms"},
               {.name = "sharp", .description = "Modern C# idioms"}});
  const std::map<std::string, Names> queries{
      {"cv",
       {"resume", "RÉSUMÉ", "re\u0301sume\u0301", "strasse", "smorrebrod", "how do I write my resume?"}},
      {"cluster",
       {"kub", "kuberntes", "kuberneets", "kubernetis", "kubbernetes", "ubernetes", "migrate", "debugger",
        "nextjs", "ｋｕｂｅ"}},
      {"chinese", {"代码", "代码审查", "审查代码", "审", "具"}},
      {"japanese", {"翻訳", "ファイル", "ﾌｧｲﾙ", "pdf"}},
      {"korean", {"요약"}},
      {"russian", {"ПРОВЕРКА", "праверка"}},
      {"plus", {"c++"}},
      {"sharp", {"C#"}},
  };
  for (const auto& [wanted, texts] : queries) {
    for (const std::string& text : texts) {
      EXPECT_THAT(search({&index}, {text}), ElementsAre(wanted)) << text;
    }
  }
  EXPECT_THAT(search({&index}, {"kuberxxtes"}), IsEmpty());
}

TEST(Search, AnyCharactersAreJustText) {
  auto index = indexOf({{.name = "pdf", .description = "Line\nbreak\tand \xFF bytes."}, {.name = "other"}});
  for (const std::string& text :
       Names{"\"pdf", "pdf*", "-pdf", "NOT pdf", "pdf AND (", "NEAR(pdf", "tokens:pdf", "^pdf",
             "pdf'; DROP TABLE plugins", "%pdf_", "\xFF\xFE pdf", std::string("\0pdf", 4),
             "pdf " + std::string(100'000, 'x'), "break"}) {
    EXPECT_THAT(search({&index}, {text}), ElementsAre("pdf")) << text.substr(0, 40);
  }
  for (const char* text : {"*", "\"\"", "%", "\u0301", "🙂"}) {
    EXPECT_THAT(search({&index}, {text}), IsEmpty()) << text;
  }
}

TEST(Search, ListsAndFiltersByCategory) {
  auto index = indexOf({{.name = "c-tool", .category = "Data \"x\""},
                        {.name = "b-tool", .category = "Web"},
                        {.name = "a-tool", .category = "web"},
                        {.name = "b-tool", .category = "ignored"},
                        {.name = "d"}});
  EXPECT_THAT(search({&index}, {.text = " ", .limit = 3}), ElementsAre("a-tool", "b-tool", "c-tool"));
  EXPECT_THAT(search({&index}, {.category = "WEB"}), ElementsAre("a-tool", "b-tool"));
  EXPECT_THAT(search({&index}, {"tool", "data \"x\""}), ElementsAre("c-tool"));
  EXPECT_THAT(search({&index}, {"c-tool", "none"}), IsEmpty());
  EXPECT_THAT(index.categories(),
              ElementsAre(::testing::FieldsAre("data \"x\"", 1), ::testing::FieldsAre("web", 2)));
  EXPECT_THAT(index.namesStartingWith("b", 5), ElementsAre("b-tool"));
  EXPECT_EQ(index.size(), 4);
}

TEST(Search, TheBestAreFoundAmongThousandsThatShareAWord) {
  Entries entries = numbered(3000);
  entries.push_back({.name = "x-common"});
  entries.push_back({.name = "y", .keywords = {"common"}});
  entries.push_back({.name = "z", .description = "A common tool for zebras.", .category = "rare"});
  auto index = indexOf(entries);
  EXPECT_THAT(search({&index}, {.text = "common", .limit = 2}), ElementsAre("x-common", "y"));
  EXPECT_THAT(search({&index}, {.text = "common zebra", .limit = 1}), ElementsAre("z"));
  EXPECT_THAT(search({&index}, {"common", "rare"}), ElementsAre("z"));
  EXPECT_THAT(search({&index}, {.text = "tool", .limit = 5000}), SizeIs(3001));
}

TEST(Search, ScoresDoNotDependOnTheMarketplace) {
  const CatalogEntry twin{.name = "twin", .description = "A common tool for zebras."};
  Entries many = numbered(200);
  many.push_back(twin);
  auto large = indexOf(many);
  auto small = indexOf({twin, {.name = "cobras"}, {.name = "zebrat"}});
  const auto hits = SearchIndex::search({&large, &small}, {"common zebras"});
  ASSERT_GE(hits.size(), 2);
  EXPECT_EQ(hits[0].entry, twin);
  EXPECT_EQ(hits[1].catalog, 1);
  EXPECT_DOUBLE_EQ(hits[0].score, hits[1].score);
}

class CatalogImport : public SandboxTest {
 protected:
  /// Imports into a fresh handle on the file, and returns how many shards it fetched.
  int importShards(const Entries& published, unsigned bits, const std::string& revision,
                   int failAfter = -1) const {
    std::map<ShardId, Entries> groups;
    for (const CatalogEntry& entry : published) {
      groups[ShardId::of(entry.name, bits)].push_back(entry);
    }
    std::vector<ShardListing> listings;
    listings.reserve(groups.size());
    for (const auto& [id, group] : groups) {
      // Listed as large, so that each is a batch of its own.
      listings.push_back({id, Digest::of(encodeShard(group)), shardBytes.value});
    }
    int fetched = 0;
    const auto fetch = [&](const std::vector<ShardListing>& batch) {
      if (fetched++ == failAfter) {
        throw Error(ExitCode::Failed, "the network is down");
      }
      return Names{encodeShard(groups.at(batch.at(0).id))};
    };
    Reporter reporter;
    SearchIndex(file).importShards(listings, fetch, revision, reporter);
    return fetched;
  }

  Names found(const std::string& text) const {
    SearchIndex index(file);
    return search({&index}, {.text = text, .limit = 1000});
  }

  const Path file = root / "marketplace" / "search.db";
  Entries entries = numbered(200);
};

TEST_F(CatalogImport, FetchesOnlyWhatChangedAndForgetsOldWords) {
  entries[7].description = "Feeds zebras.";
  EXPECT_EQ(importShards(entries, 3, "one"), 8);
  EXPECT_EQ(importShards(entries, 3, "two"), 0);
  entries[7].description = "Feeds cobras.";
  EXPECT_EQ(importShards(entries, 3, "three"), 1);
  EXPECT_THAT(found("cobras"), ElementsAre("p7"));
  EXPECT_THAT(found("zebras"), IsEmpty());
  EXPECT_EQ(SearchIndex(file).revision(), "three");
}

TEST_F(CatalogImport, FollowsASplitAndShardsThatEmpty) {
  importShards(entries, 1, "one");
  EXPECT_EQ(importShards(entries, 3, "two"), 8);
  EXPECT_THAT(found("common"), SizeIs(200));
  EXPECT_EQ(importShards({entries[0]}, 3, "three"), 1);
  EXPECT_THAT(found("common"), ElementsAre("p0"));
  EXPECT_EQ(importShards(entries, 3, "four"), 8);
  EXPECT_EQ(SearchIndex(file).size(), 200);
}

TEST_F(CatalogImport, ResumesWhereItStoppedAndServesMeanwhile) {
  EXPECT_THROW(importShards(entries, 3, "one", 5), Error);
  EXPECT_EQ(SearchIndex(file).revision(), "");
  EXPECT_EQ(importShards(entries, 3, "one"), 3);

  EXPECT_THROW(importShards(numbered(200, "A common helper."), 3, "two", 2), Error);
  EXPECT_THAT(found("common"), SizeIs(200));
  EXPECT_THAT(SearchIndex(file).revision(), ::testing::Not(::testing::AnyOf("", "one", "two")));
  importShards(entries, 3, "one");
  EXPECT_THAT(found("helper"), IsEmpty());
}

TEST_F(CatalogImport, ADamagedFileRebuildsItself) {
  importShards(entries, 1, "one");
  replaceFile(file, randomHex(10'000));
  EXPECT_EQ(SearchIndex(file).revision(), "");
  EXPECT_EQ(importShards(entries, 1, "one"), 2);

  replaceFile(file, readFile(file).replace(4096, 4096, randomHex(2048)));
  EXPECT_THROW(found("common"), DamagedDatabase);
  EXPECT_EQ(importShards(entries, 1, "one"), 2);
  EXPECT_THAT(found("common"), SizeIs(200));
}

TEST_F(CatalogImport, ManyImportersShareTheWork) {
  std::vector<int> fetched(32);
  std::vector<std::jthread> importers;
  importers.reserve(fetched.size());
  for (int& count : fetched) {
    importers.emplace_back([&] {
      count = importShards(entries, 2, "one");
      EXPECT_THAT(found("common"), SizeIs(200));
    });
  }
  importers.clear();
  EXPECT_THAT(fetched, ::testing::Contains(0).Times(31));
}

}  // namespace
}  // namespace skills::test
