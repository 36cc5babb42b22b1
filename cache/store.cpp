#include "cache/store.hpp"

#include <exception>
#include <utility>

#include "cache/ledger.hpp"
#include "support/error.hpp"
#include "support/files/file_moves.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Smaller objects are read into memory, so that hundreds of them do not each hold a file open.
constexpr std::uint64_t smallObjectBytes = 64 * 1024;

std::string objectPath(const Digest& digest) {
  return "objects/" + digest.hex();
}

Blob blobOf(std::shared_ptr<const File> file, std::uint64_t size,
            const std::optional<Digest>& knownDigest = {}) {
  if (size <= smallObjectBytes) {
    std::string bytes;
    file->read(0, size, [&](std::string_view chunk) { bytes += chunk; });
    return Blob(std::move(bytes));
  }
  Hasher hasher;
  if (!knownDigest) {
    file->read(0, size, [&](std::string_view chunk) { hasher.update(chunk); });
  }
  return {std::move(file), 0, size, knownDigest ? *knownDigest : hasher.finish()};
}

/// Empty for what cannot be read, which includes an object that another process has just pruned.
std::optional<Blob> readObject(const Path& path) {
  if (statusOf(path).kind != FileKind::File) {
    return std::nullopt;
  }
  try {
    auto file = std::make_shared<const File>(File::openToRead(path));
    const std::uint64_t size = file->status().size;
    return blobOf(std::move(file), size);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

PartialObject::PartialObject(const Digest& expected, File file, std::optional<FileLock> lock)
    : expected_(expected),
      file_(std::move(file)),
      reader_(std::make_shared<const File>(File::openToRead(file_.path()))),
      lock_(std::move(lock)) {
  reader_->readAll([&](std::string_view chunk) {
    hasher_.update(chunk);
    size_ += chunk.size();
  });
}

void PartialObject::write(std::string_view chunk) {
  file_.write(chunk);
  hasher_.update(chunk);
  size_ += chunk.size();
}

void PartialObject::restart() {
  file_.truncate(0);
  hasher_ = Hasher();
  size_ = 0;
}

CacheStore::CacheStore(Path cacheFolder, std::uint64_t maxBytes)
    : folder_(std::move(cacheFolder)), maxBytes_(maxBytes) {}

CacheStore::~CacheStore() {
  try {
    recordUses();
  } catch (const std::exception&) {
    // The command's own work is done, and the next survey finds whatever could not be recorded.
  }
}

std::optional<Blob> CacheStore::find(const Digest& digest) {
  const Path file = folder_ / objectPath(digest);
  auto content = readObject(file);
  if (content && content->digest() == digest) {
    noteUse(objectPath(digest), "", content->size());
    return content;
  }
  if (content || statusOf(file).kind == FileKind::Folder) {
    removeTree(file);
  }
  return std::nullopt;
}

void CacheStore::put(const Blob& content, std::string_view label) {
  PartialObject partial = beginPrivately(content.digest());
  content.stream([&](std::string_view chunk) { partial.write(chunk); });
  finish(partial, label);
}

PartialObject CacheStore::beginPrivately(const Digest& digest) const {
  createFolders(folder_ / "partial");
  return {digest, File::openToAppend(folder_ / "partial" / randomHex(12)), std::nullopt};
}

PartialObject CacheStore::begin(const Digest& digest) {
  // All downloads share 256 lock files, so that these do not pile up. One that finds its lock taken cannot
  // resume.
  auto lock =
      FileLock::tryAcquire(lockFileOf("partial/" + digest.hex().substr(0, 2)), FileLock::Mode::Exclusive);
  if (!lock) {
    return beginPrivately(digest);
  }
  createFolders(folder_ / "partial");
  return {digest, File::openToAppend(folder_ / "partial" / digest.hex()), std::move(lock)};
}

std::optional<Blob> CacheStore::finish(PartialObject& partial, std::string_view label) {
  if (partial.hasher_.finish() != partial.expected_) {
    partial.restart();
    return std::nullopt;
  }
  // No sync: an object that a power cut damages fails its check on use.
  const Path written = partial.file_.path();
  partial.file_.close();
  try {
    createFolders(folder_ / "objects");
    renamePath(written, folder_ / objectPath(partial.expected_));
    noteUse(objectPath(partial.expected_), label, partial.size_);
  } catch (const Error&) {
    // If the cache was cleaned meanwhile, the open file still serves this command.
    if (statusOf(written).exists()) {
      throw;
    }
  }
  partial.lock_.reset();
  return blobOf(std::move(partial.reader_), partial.size_, partial.expected_);
}

Path CacheStore::lockFileOf(std::string_view path) const {
  return lockFileIn(folder_, path);
}

Path CacheStore::useFolder(std::string_view folder, std::string_view label) {
  // A read-only cache takes no lock, and still serves what it holds.
  if (!used_.contains(std::string(folder)) && !isReadOnlyFolder(folder_ / "locks")) {
    claims_.push_back(FileLock::acquire(lockFileOf(folder), FileLock::Mode::Shared));
  }
  noteUse(std::string(folder), label, 0);
  return folder_ / folder;
}

void CacheStore::noteUse(std::string path, std::string_view label, std::uint64_t size) {
  CacheItem& item = used_[path];
  item = {.path = std::move(path),
          .label = label.empty() ? item.label : printableLine(label),
          .size = size,
          .lastUsed = currentTime()};
}

void CacheStore::recordUses() {
  if (used_.empty()) {
    return;
  }
  std::vector<CacheItem> uses;
  for (auto& [path, item] : used_) {
    if (item.kind() == CacheItem::Kind::Folder) {
      item.size = sizeOnDisk(folder_ / path);
    }
    uses.push_back(item);
  }
  if (CacheLedger(folder_).record(uses) > maxBytes_) {
    pruneToFit();
  }
}

void CacheStore::pruneToFit() {
  const auto all = items();
  std::uint64_t total = totalSize(all);
  for (auto item = all.rbegin(); item != all.rend() && total > maxBytes_ - maxBytes_ / 5; ++item) {
    if (!used_.contains(item->path) && remove(*item)) {
      total -= item->size;
    }
  }
  forgetRemoved();
}

void CacheStore::forgetRemoved() {
  CacheLedger(folder_).survey();
}

std::vector<CacheItem> CacheStore::items() {
  return CacheLedger(folder_).survey();
}

std::vector<CacheItem> CacheStore::damagedItems() {
  auto damaged = items();
  std::erase_if(damaged, [&](const CacheItem& item) {
    if (item.kind() != CacheItem::Kind::Object) {
      return true;
    }
    const auto content = readObject(folder_ / item.path);
    return content ? objectPath(content->digest()) == item.path : !statusOf(folder_ / item.path).exists();
  });
  return damaged;
}

bool CacheStore::remove(const CacheItem& item) {
  Path doomed = folder_ / item.path;
  if (item.kind() == CacheItem::Kind::Folder) {
    const auto lock = FileLock::tryAcquire(lockFileOf(item.path), FileLock::Mode::Exclusive);
    if (!lock) {
      return false;
    }
    if (statusOf(doomed).exists()) {
      // Moved aside first, so that a process stopped here leaves no half of a git mirror in service.
      createFolders(folder_ / "partial");
      const Path aside = folder_ / "partial" / randomHex(12);
      renamePath(std::exchange(doomed, aside), aside);
    } else {
      return true;
    }
  }
  removeTree(doomed);
  return true;
}

}  // namespace skills
