#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/installer/records/storage.hpp"
#include "client/installer/reports.hpp"
#include "client/installer/scope_context.hpp"
#include "client/model/plan.hpp"
#include "client/model/step.hpp"
#include "support/process/deferred_signals.hpp"
#include "support/time.hpp"

/// A transaction announces itself, stages its entries, and syncs. Renaming its journal then decides it:
/// before that, recovery discards it, and after that, recovery finishes it. The caller holds the scope's
/// lock.

namespace skills {

/// A step as recovery and `undo` need it.
struct JournalStep {
  StepKind kind = StepKind::Removal;
  Path path;
  Occupant before;
  std::vector<KeyChange> keys;
  /// Where the new entry is staged, and the old one lands.
  Path slot;
  /// Tells the staged entry from the old one, once the two may have been exchanged.
  std::uint64_t stagedInode = 0;
  /// The tree digest of a folder or an asset, or the digest of another file's bytes.
  Digest after;
  /// Set if nothing is staged, since the folder lies there and a later step is to remove it.
  Path movedFrom;

  bool isVisible() const { return kind != StepKind::Records && kind != StepKind::SpareRecords; }
};

/// A transaction, from its announcement (without steps) to its entry in the history.
struct Journal {
  std::int64_t number = 0;
  /// Names its staging folders and its folder of backups.
  std::string id;
  Time time;
  std::string summary;
  Path root;
  std::optional<std::int64_t> undoes;
  /// False if there is nothing to undo: it only stored what was assumed, or could not be finished.
  bool listed = true;

  std::vector<Path> stagingFolders;
  /// Outermost first.
  std::vector<Path> madeFolders;
  /// Folders of ours that the steps leave empty, innermost first.
  std::vector<Path> emptiedFolders;
  /// Packed by this transaction.
  std::vector<Digest> newVersions;
  /// Needed to undo it.
  std::vector<Digest> formerVersions;
  std::vector<JournalStep> steps;
  std::vector<FolderMove> moves;

  Path backupOf(const JournalStep& step, const ScopeStorage& storage) const;
  /// Where what the step displaced is, if it is neither the user's work nor a packed version.
  Path savedCopyOf(const JournalStep& step, const ScopeStorage& storage) const;
};

/// Does not sync. The file must not exist.
void writeJournal(const Path& file, const Journal& journal);
Journal readJournal(const Path& file);
/// Whether a crash stopped `writeJournal`, whose one line break comes last.
bool isCutShort(const Path& file);

/// On success `context.records` are the new records. On an error everything is as it was.
Applied runTransaction(ScopeContext& context, const Plan& plan, const Records& storedRecords);

/// Does nothing if the scope has no interrupted transaction.
void recoverTransaction(const ScopeStorage& storage, const Environment& environment, Reporter& reporter);

/// Writes everything that a transaction will put in place, where no agent sees it.
class Staging {
 public:
  /// Gives `journal` its folders and the slots of its steps, and writes nothing.
  Staging(ScopeContext& context, const Plan& plan, Journal& journal);

  /// Fills the slots, and completes the journal's steps. Gives up when a signal is pending.
  void write(const DeferredSignals& signals);

  /// As they will be afterwards.
  const Records& records() const { return records_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Path stagingFolderFor(const Path& path);
  void findMoves();
  void noteMissingFolders(const Path& folder);
  void writeContent(const DeferredSignals& signals);
  void writeEntry(const Step& step, JournalStep& entry);
  void writeLink(const Step& step, JournalStep& entry);
  void writeRecords();
  void findEmptiedFolders();

  ScopeContext& context_;
  const Plan& plan_;
  Journal& journal_;
  Records records_;
  /// In the order of the journal's steps, which end with the two for the records.
  std::vector<const Step*> steps_;
  std::map<std::string, Path> stagingByParent_;
  std::vector<std::string> warnings_;
};

/// These run one staged step by renames alone. How far a step has come can always be read off its slot, so
/// each may be called again after a crash.
bool isStillStaged(const JournalStep& step);
void swapIn(const JournalStep& step);
/// Takes back as much of `swapIn` as has happened.
void swapOut(const JournalStep& step);
/// Where the entry that `swapIn` displaced now is.
std::optional<Path> displacedBy(const JournalStep& step);

/// Newest first.
std::vector<std::int64_t> historyNumbers(const ScopeStorage& storage);
/// Newest first.
std::vector<HistoryEntry> readHistory(const ScopeStorage& storage);
/// The installed versions that the records name.
std::set<Digest> versionsOf(const Records& records);

/// Drops the oldest transactions, and the packed versions that only they needed. Never touches a backup.
void boundHistory(const ScopeContext& context, const Journal& newest);

std::vector<BackupFolder> listBackups(const ScopeStorage& storage);
void removeBackupFolders(const ScopeContext& context, const std::vector<BackupFolder>& folders);

}  // namespace skills
