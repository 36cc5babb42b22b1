#pragma once

#include <cstdint>
#include <string>

#include "client/agents/scopes.hpp"

namespace skills {

/// Where the state folder keeps what belongs to one scope. Nothing is created here.
class ScopeStorage {
 public:
  ScopeStorage(const Environment& environment, const Scope& scope);
  /// For a name found in `pendingFolder`.
  ScopeStorage(const Environment& environment, const std::string& key);

  /// Holds one file, named by its scope's key, for each transaction that has begun and not ended.
  static fs::path pendingFolder(const Environment& environment);

  const fs::path& folder() const { return folder_; }
  /// Creates the folder, closed to other users: saved settings files may hold secrets.
  void create() const;

  fs::path lockFile() const { return folder_ / "lock"; }
  fs::path rootFile() const { return folder_ / "root.json"; }
  fs::path recordsFile() const { return folder_ / "records.db"; }
  fs::path spareRecordsFile() const { return folder_ / "records.spare.db"; }
  fs::path keptFolder() const { return folder_ / "versions"; }
  fs::path backupsFolder() const { return folder_ / "backups"; }
  fs::path historyFolder() const { return folder_ / "history"; }

  /// A transaction's journal is `preparedJournal`, then `decidedJournal`, then its `historyEntry`.
  const fs::path& pendingFile() const { return pendingFile_; }
  fs::path preparedJournal() const { return folder_ / "prepared.json"; }
  fs::path decidedJournal() const { return folder_ / "decided.json"; }
  fs::path historyEntry(std::int64_t number) const;
  /// What that transaction displaced and only `undo` needs.
  fs::path savedFolder(std::int64_t number) const;

 private:
  fs::path folder_;
  fs::path pendingFile_;
};

}  // namespace skills
