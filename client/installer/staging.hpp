#pragma once

#include <string>
#include <vector>

#include "client/installer/journal.hpp"
#include "client/installer/scope_context.hpp"
#include "support/process/deferred_signals.hpp"

namespace skills {

/// Writes everything that a transaction will put in place, where no agent sees it.
class Staging {
 public:
  /// Gives `journal` its folders and the slots of its steps, and writes nothing.
  Staging(ScopeContext& context, const PlannedWork& work, Journal& journal);

  /// Fills the slots, and completes the journal's steps. Gives up when a signal is pending.
  void write(const DeferredSignals& signals);

  /// As they will be afterwards.
  const Records& records() const { return records_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  fs::path stagingFolderFor(const fs::path& path);
  void noteMissingFolders(const fs::path& folder);
  void writeFoldersAndVersions(const DeferredSignals& signals);
  void writeEntry(const Step& step, JournalStep& entry);
  void writeLink(const Step& step, JournalStep& entry);
  void writeRecords();
  void findEmptiedFolders();

  ScopeContext& context_;
  const PlannedWork& work_;
  Journal& journal_;
  Records records_;
  /// In the order of the journal's steps, which end with the two for the records.
  std::vector<const Step*> steps_;
  std::map<std::string, fs::path> stagingByParent_;
  std::vector<std::string> warnings_;
};

}  // namespace skills
