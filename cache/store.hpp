#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cache/item.hpp"
#include "support/files/blob.hpp"
#include "support/files/file_lock.hpp"

namespace skills {

constexpr std::uint64_t defaultCacheBytes = 1ULL << 30;

/// An object on its way into the store. What was written stays when a process dies, so the next one resumes.
class PartialObject {
 public:
  std::uint64_t size() const { return size_; }
  void write(std::string_view chunk);
  /// Drops what was written.
  void restart();

 private:
  friend class CacheStore;
  PartialObject(const Digest& expected, File file, std::optional<FileLock> lock);
  Digest expected_;
  File file_;
  std::shared_ptr<const File> reader_;
  std::optional<FileLock> lock_;
  Hasher hasher_;
  std::uint64_t size_ = 0;
};

/// The content-addressed store, and the ledger of all that the cache holds. Any number of processes may share
/// it. Making one is free. Past `maxBytes`, what was used longest ago goes, until a fifth of the room is
/// free.
class CacheStore {
 public:
  explicit CacheStore(Path cacheFolder, std::uint64_t maxBytes = defaultCacheBytes);
  CacheStore(const CacheStore&) = delete;
  CacheStore& operator=(const CacheStore&) = delete;
  /// Writes this process's uses to the ledger in one transaction, and prunes if the cache has grown too
  /// large.
  ~CacheStore();

  /// Checks the bytes; a damaged object is dropped and counts as absent. The blob survives any pruning.
  std::optional<Blob> find(const Digest& digest);
  /// `label` is what `skills cache list` shows, such as "pdf 1.2.0 from acme".
  void put(const Blob& content, std::string_view label);

  /// For a download: pass `size()` as `HttpRequest::resumeFrom`, and `write` as `onData`.
  PartialObject begin(const Digest& digest);
  /// Stores the object. If the digest is not the expected one, restarts `partial` and returns nothing.
  std::optional<Blob> finish(PartialObject& partial, std::string_view label);

  /// Claims `folder`, such as "git/KEY" or "marketplaces/KEY", and returns its path, which is not created. It
  /// is safe from pruning while this store lives, and is measured when the store goes.
  Path useFolder(std::string_view folder, std::string_view label);

  /// Most recently used first.
  std::vector<CacheItem> items();
  /// The objects whose bytes no longer match their digest.
  std::vector<CacheItem> damagedItems();
  /// False if another process is using the item.
  bool remove(const CacheItem& item);
  /// Call after a series of removals.
  void forgetRemoved();

 private:
  PartialObject beginPrivately(const Digest& digest) const;
  Path lockFileOf(std::string_view path) const;
  void noteUse(std::string path, std::string_view label, std::uint64_t size);
  void recordUses();
  void pruneToFit();

  Path folder_;
  std::uint64_t maxBytes_;
  std::map<std::string, CacheItem> used_;
  std::vector<FileLock> claims_;
};

}  // namespace skills
