#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "index/catalog/entry.hpp"
#include "index/catalog/shards.hpp"
#include "support/files/path.hpp"
#include "support/reporter.hpp"

namespace skills {

struct SearchQuery {
  std::string text;      ///< Any characters. If it is blank, plugins are listed by name.
  std::string category;  ///< Empty for all.
  std::size_t limit = 20;
};

struct SearchHit {
  CatalogEntry entry;
  double score = 0;
  std::size_t catalog = 0;  ///< The position of its index among those searched.
};

struct CategoryCount {
  std::string name;
  std::uint64_t plugins = 0;
};

/// Returns the verified bytes of each shard, in order. It is asked for a few megabytes at a time.
using ShardFetcher = std::function<std::vector<std::string>(const std::vector<ShardListing>&)>;

class CatalogDatabase;

/// One marketplace's catalogue, in an SQLite file that processes may share. A damaged file starts again as an
/// empty one, with no revision.
class SearchIndex {
 public:
  /// Opened on first use. The empty path gives an index in memory.
  explicit SearchIndex(Path file);
  SearchIndex(SearchIndex&&) noexcept;
  SearchIndex& operator=(SearchIndex&&) noexcept;
  ~SearchIndex();

  /// What the last complete import was given: compare it first, to skip listing the shards. Empty if none
  /// was.
  std::string revision();
  /// Makes the index hold exactly these shards, fetching only those that it lacks. An import that is
  /// interrupted keeps its work, and the index serves searches throughout.
  void importShards(const std::vector<ShardListing>& shards, const ShardFetcher& fetch,
                    std::string_view revision, Reporter& reporter);
  /// Makes the index hold exactly these entries. Of two with one name, the first counts.
  void importEntries(const std::vector<CatalogEntry>& entries, std::string_view revision);

  std::uint64_t size();
  std::optional<CatalogEntry> find(std::string_view name);
  /// In order of name.
  std::vector<std::string> namesStartingWith(std::string_view prefix, std::size_t limit);
  /// In order of name.
  std::vector<CategoryCount> categories();

  /// The best matches, best first. All the indexes are scored on one scale.
  static std::vector<SearchHit> search(const std::vector<SearchIndex*>& indexes, const SearchQuery& query);

 private:
  std::unique_ptr<CatalogDatabase> database_;
};

}  // namespace skills
