#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "client/installer/plan/place_scan.hpp"
#include "client/model/scope.hpp"
#include "support/files/file_tree.hpp"
#include "support/files/files.hpp"
#include "support/process/environment.hpp"
#include "support/reporter.hpp"

namespace skills {

/// Where the state folder keeps what belongs to one scope. Nothing is created here.
class ScopeStorage {
 public:
  ScopeStorage(const Environment& environment, const Scope& scope);
  /// For a name found in `pendingFolder`.
  ScopeStorage(const Environment& environment, const std::string& key);

  /// Holds one file, named by its scope's key, for each transaction that has begun and not ended.
  static Path pendingFolder(const Environment& environment);

  const Path& folder() const { return folder_; }
  /// Creates the folder, closed to other users: saved settings files may hold secrets.
  void create() const;

  Path lockFile() const { return folder_ / "lock"; }
  Path rootFile() const { return folder_ / "root.json"; }
  Path recordsFile() const { return folder_ / "records.db"; }
  Path spareRecordsFile() const { return folder_ / "records.spare.db"; }
  Path keptFolder() const { return folder_ / "versions"; }
  Path backupsFolder() const { return folder_ / "backups"; }
  Path historyFolder() const { return folder_ / "history"; }

  /// A transaction's journal is `preparedJournal`, then `decidedJournal`, then its `historyEntry`.
  const Path& pendingFile() const { return pendingFile_; }
  Path preparedJournal() const { return folder_ / "prepared.json"; }
  Path decidedJournal() const { return folder_ / "decided.json"; }
  Path historyEntry(std::int64_t number) const;
  /// What that transaction displaced and only `undo` needs.
  Path savedFolder(std::int64_t number) const;

 private:
  Path folder_;
  Path pendingFile_;
};

/// Those that have records, and whose folders are still there.
std::vector<Scope> recordedScopes(const Environment& environment);

/// One packed copy of each installed version, named by its tree digest: the base for merging, comparing,
/// undoing and repairing. A pack is a format line, then for each file a line "x|- SIZE PATH" and its bytes.
class KeptVersions {
 public:
  explicit KeptVersions(Path folder) : folder_(std::move(folder)) {}

  Path pathOf(const Digest& version) const { return folder_ / version.hex(); }
  bool has(const Digest& version) const;
  /// Empty if the pack is missing, or does not hold that version.
  std::optional<FileTree> read(const Digest& version, Spool& spool) const;
  /// The folder must exist. Does not sync.
  void write(const Digest& version, const FileTree& files) const;
  void removeAllBut(const std::set<Digest>& versions) const;

 private:
  Path folder_;
};

struct StoredRecords {
  Records records;
  StatCache statCache;
};

/// A records file is written once and then renamed into place, so it needs no journal and no locks of its
/// own.
void writeRecordsFile(const Path& file, const Records& records, const StatCache& statCache);
/// Throws `DamagedDatabase`.
StoredRecords readRecordsFile(const Path& file);

/// Empty if the file is missing or damaged.
std::optional<StoredRecords> readIfSound(const Path& file);

/// A scope's records, which are empty only if it never had any. Damaged ones are reported and set aside, and
/// the spare copy takes their place; without a sound spare, that is an error. `locked` says that the caller
/// holds the scope's lock.
StoredRecords loadRecords(const ScopeStorage& storage, bool locked, Reporter& reporter);

}  // namespace skills
