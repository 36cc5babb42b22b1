#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "cache/item.hpp"
#include "support/files/files.hpp"

namespace skills {

class Database;

/// The file whose lock guards `path` of the cache, such as "git/KEY".
Path lockFileIn(const Path& cacheFolder, std::string_view path);

/// Knows the label, size and last use of each item, in SQLite. The disk is the truth: a ledger that is
/// missing or damaged is rebuilt from it.
class CacheLedger {
 public:
  explicit CacheLedger(Path cacheFolder) : folder_(std::move(cacheFolder)) {}

  /// An empty label keeps the recorded one. Returns the size of the whole cache.
  std::uint64_t record(const std::vector<CacheItem>& items);
  /// Brings the ledger in line with the disk. Most recently used first.
  std::vector<CacheItem> survey();

 private:
  void transact(const std::function<void(Database&)>& work);
  std::vector<CacheItem> reconcile(Database& database) const;

  Path folder_;
};

}  // namespace skills
