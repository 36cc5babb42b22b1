#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/installer/step.hpp"
#include "support/time.hpp"

namespace skills {

/// A step as recovery and `undo` need it.
struct JournalStep {
  StepKind kind = StepKind::Removal;
  fs::path path;
  Standing before;
  std::vector<KeyChange> keys;
  /// Where the new entry is staged, and the old one lands.
  fs::path slot;
  /// Tells the staged entry from the old one, once the two may have been exchanged.
  std::uint64_t stagedInode = 0;
  /// The tree digest of a folder or an asset, or the digest of another file's bytes.
  Digest after;

  bool isVisible() const { return kind != StepKind::Records && kind != StepKind::SpareRecords; }
};

/// A transaction, from its announcement (without steps) to its entry in the history.
struct Journal {
  std::int64_t number = 0;
  /// Names its staging folders and its folder of backups.
  std::string id;
  Time time;
  std::string summary;
  fs::path root;
  std::optional<std::int64_t> undoes;
  /// False if there is nothing to undo: it only stored what was assumed, or could not be finished.
  bool listed = true;

  std::vector<fs::path> stagingFolders;
  /// Outermost first.
  std::vector<fs::path> madeFolders;
  /// Folders of ours that the steps leave empty, innermost first.
  std::vector<fs::path> emptiedFolders;
  /// Packed by this transaction.
  std::vector<Digest> newVersions;
  /// Needed to undo it.
  std::vector<Digest> formerVersions;
  std::vector<JournalStep> steps;

  fs::path backupOf(const JournalStep& step, const ScopeStorage& storage) const;
  /// Where what the step displaced is, if it is neither the user's work nor a packed version.
  fs::path savedCopyOf(const JournalStep& step, const ScopeStorage& storage) const;
};

/// Does not sync. The file must not exist.
void writeJournal(const fs::path& file, const Journal& journal);
Journal readJournal(const fs::path& file);
/// Whether a crash stopped `writeJournal`, whose one line break comes last.
bool isCutShort(const fs::path& file);

}  // namespace skills
