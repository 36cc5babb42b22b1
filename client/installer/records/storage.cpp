#include "client/installer/records/storage.hpp"

#include <fmt/format.h>

#include "support/digest.hpp"
#include "support/files/file_lock.hpp"
#include "support/files/file_moves.hpp"

namespace skills {
namespace {

StoredRecords replaceDamagedRecords(const ScopeStorage& storage, Reporter& reporter) {
  // Another process may have mended them while this one waited for the lock.
  if (std::optional<StoredRecords> mended = readIfSound(storage.recordsFile())) {
    return *mended;
  }
  const Path setAside = storage.folder() / fmt::format("records.damaged-{}.db", randomHex(4));
  const std::string cause =
      fmt::format("the records of this scope are damaged, and were set aside as {}", setAside.string());
  const std::optional<StoredRecords> spare = readIfSound(storage.spareRecordsFile());
  if (!spare) {
    renamePath(storage.recordsFile(), setAside);
    removeTree(storage.spareRecordsFile());
    throw Error(ExitCode::Failed, cause,
                "no installed file was touched; `skills install` records a project again from its lock, and "
                "`skills add` records other skills again where they stand");
  }
  copyEntry(storage.recordsFile(), setAside);
  replaceFile(storage.recordsFile(), readFile(storage.spareRecordsFile()), Durability::Synced);
  reporter.warn(cause + "; their spare copy has taken their place");
  return *spare;
}

}  // namespace

ScopeStorage::ScopeStorage(const Environment& environment, const Scope& scope)
    : ScopeStorage(environment,
                   fmt::format("{}-{:.16}", scope.kindName(), Digest::of(scope.root.string()).hex())) {}

ScopeStorage::ScopeStorage(const Environment& environment, const std::string& key)
    : folder_(environment.stateFolder() / "scopes" / key), pendingFile_(pendingFolder(environment) / key) {}

Path ScopeStorage::pendingFolder(const Environment& environment) {
  return environment.stateFolder() / "pending";
}

void ScopeStorage::create() const {
  if (!createFolders(folder_).empty()) {
    makePrivate(folder_);
  }
}

Path ScopeStorage::historyEntry(std::int64_t number) const {
  return historyFolder() / fmt::format("{}.json", number);
}

Path ScopeStorage::savedFolder(std::int64_t number) const {
  return historyFolder() / std::to_string(number);
}

StoredRecords loadRecords(const ScopeStorage& storage, bool locked, Reporter& reporter) {
  if (!statusOf(storage.recordsFile()).exists()) {
    // Where two files cannot be exchanged, a running transaction has the records away for a moment.
    return readIfSound(storage.spareRecordsFile()).value_or(StoredRecords());
  }
  if (std::optional<StoredRecords> stored = readIfSound(storage.recordsFile())) {
    return std::move(*stored);
  }
  std::optional<FileLock> lock;
  if (!locked) {
    lock.emplace(FileLock::acquire(storage.lockFile(), FileLock::Mode::Exclusive));
  }
  return replaceDamagedRecords(storage, reporter);
}

}  // namespace skills
