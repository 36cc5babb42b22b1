#include "client/installer/transaction/transaction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "support/collections.hpp"
#include "support/files/file_moves.hpp"
#include "support/http/credentials.hpp"
#include "support/parallel.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

void syncDevices(const Journal& journal) {
  std::set<std::uint64_t> devices;
  for (const Path& folder : journal.stagingFolders) {
    if (const FileStatus status = statusOf(folder); status.exists() && devices.insert(status.device).second) {
      syncFilesystem(folder);
    }
  }
}

/// Copies what the steps displaced to where `undo` finds it. A copy, so that the steps can still be reversed.
std::vector<Backup> keepDisplaced(const Journal& journal, const ScopeStorage& storage) {
  const KeptVersions kept(storage.keptFolder());
  std::vector<Backup> backups;
  for (const JournalStep& step : journal.steps) {
    const std::optional<Path> displaced = displacedBy(step);
    if (!displaced || step.kind == StepKind::SpareRecords) {
      continue;
    }
    const bool changedSincePlanned =
        step.isVisible() && step.kind != StepKind::Settings && stampOf(*displaced) != step.before.stamp;
    const bool isUserWork = step.before.isUserWork || changedSincePlanned;
    if (!isUserWork &&
        (step.before.kind == FileKind::Link || (step.before.version && kept.has(*step.before.version)))) {
      continue;
    }
    const Path target = isUserWork ? journal.backupOf(step, storage) : journal.savedCopyOf(step, storage);
    removeTree(target);
    createFolders(target.parent());
    std::set<Path> handedOn;
    for (const std::string& name : changedSincePlanned ? std::vector<std::string>() : step.before.handedOn) {
      handedOn.insert(*displaced / name);
    }
    copyEntry(*displaced, target, handedOn);
    if (isUserWork) {
      backups.push_back({step.path, target});
    }
  }
  return backups;
}

/// Runs the steps of a decided journal, and moves it to the history.
std::vector<Backup> finish(const Journal& journal, const ScopeStorage& storage) {
  std::ranges::for_each(journal.steps, swapIn);
  createFolders(storage.historyFolder());
  std::vector<Backup> backups = keepDisplaced(journal, storage);
  syncDevices(journal);
  renamePath(storage.decidedJournal(), storage.historyEntry(journal.number));
  return backups;
}

/// A folder that will not go gets one more try, by recovery, and then stays.
enum class Try { First, Last };

void withdrawAnnouncement(const std::vector<Path>& spareFolders, const ScopeStorage& storage, Try round) {
  const auto stays = [](const Path& folder) {
    return !removeFolderIfEmpty(folder) && statusOf(folder).kind == FileKind::Folder &&
           listFolder(folder).empty();
  };
  if (std::ranges::count_if(spareFolders, stays) == 0 || round == Try::Last) {
    removeTree(storage.pendingFile());
  }
}

/// Returns a warning for each staging folder that stays.
std::vector<std::string> cleanUp(const Journal& journal, const ScopeStorage& storage, Try round) {
  const auto displaces = [](const JournalStep& step) { return step.before.kind != FileKind::Missing; };
  if (std::ranges::any_of(journal.steps, displaces)) {
    // Else, after a power cut, recovery could copy a half-removed staging folder over what was kept.
    syncFolder(storage.historyFolder());
  }
  // Each removal can wait on the disk, so those for several agents go side by side.
  constexpr std::size_t share = 3;
  std::vector<std::string> warnings(journal.stagingFolders.size());
  forEachInParallel(warnings.size(), warnings.size() / share, [&](std::size_t index) {
    const Path& folder = journal.stagingFolders[index];
    try {
      removeTree(folder);
    } catch (const Error& error) {
      warnings[index] = fmt::format("{}; nothing needs {} any more, so delete it when you can", error.what(),
                                    folder.string());
    }
  });
  std::erase(warnings, "");
  if (warnings.empty() || round == Try::Last) {
    withdrawAnnouncement(journal.emptiedFolders, storage, round);
  }
  return warnings;
}

/// For a transaction of which no step has run, or all were taken back.
void discard(const Journal& journal, const ScopeStorage& storage, Try round) {
  const KeptVersions kept(storage.keptFolder());
  removeTree(storage.preparedJournal());
  std::ranges::for_each(journal.stagingFolders, removeTree);
  for (const Digest& version : journal.newVersions) {
    removeTree(kept.pathOf(version));
  }
  removeTree(storage.savedFolder(journal.number));
  removeTree(storage.backupsFolder() / journal.id);
  withdrawAnnouncement({journal.madeFolders.rbegin(), journal.madeFolders.rend()}, storage, round);
}

/// Returns false if the steps could not all be taken back, which leaves the transaction to recovery.
bool abandon(const Journal& journal, const ScopeStorage& storage) {
  try {
    if (statusOf(storage.decidedJournal()).exists()) {
      std::for_each(journal.steps.rbegin(), journal.steps.rend(), swapOut);
      syncDevices(journal);
      removeTree(storage.decidedJournal());
      syncFolder(storage.folder());
    }
    discard(journal, storage, Try::First);
    return true;
  } catch (const Error&) {
    return false;
  }
}

Journal openJournal(const ScopeContext& context, const Plan& plan, const Records& storedRecords) {
  const Time now = currentTime();
  const std::vector<std::int64_t> numbers = historyNumbers(context.storage);
  Journal journal{.number = numbers.empty() ? 1 : numbers.front() + 1,
                  .id = fmt::format("{}-{}", replaceAll(formatTime(now), ":", ""), randomHex(3)),
                  .time = now,
                  .summary = withoutCredentials(plan.summary),
                  .root = context.scope.root,
                  .undoes = plan.undoes,
                  .listed = plan.changesAnything,
                  .moves = plan.moves};
  std::set<Digest> former = versionsOf(storedRecords);
  for (const Step& step : plan.steps) {
    if (step.before.version) {
      former.insert(*step.before.version);
    }
  }
  std::ranges::set_difference(former, versionsOf(plan.records), std::back_inserter(journal.formerVersions));
  return journal;
}

void announce(Journal journal, const ScopeStorage& storage) {
  journal.steps.clear();
  createFolders(storage.pendingFile().parent());
  writeJournal(storage.pendingFile(), journal);
}

/// Ends a transaction whose staged files are gone, as after `git clean`. The old records stay, because they
/// know which version each folder that was not swapped holds.
std::vector<Backup> stopWhereItIs(const Journal& journal, const ScopeStorage& storage) {
  std::vector<Backup> backups = keepDisplaced(journal, storage);
  Journal unlisted = journal;
  unlisted.listed = false;
  removeTree(storage.preparedJournal());
  writeJournal(storage.preparedJournal(), unlisted);
  createFolders(storage.historyFolder());
  syncDevices(journal);
  renamePath(storage.preparedJournal(), storage.historyEntry(journal.number));
  removeTree(storage.decidedJournal());
  return backups;
}

void resume(const Journal& journal, const ScopeStorage& storage, const Environment& environment,
            Reporter& reporter) {
  const auto exists = [](const Path& folder) { return statusOf(folder).exists(); };
  const auto awaitsRecords = [](const JournalStep& step) {
    return step.kind == StepKind::Records && isStillStaged(step);
  };
  const bool canFinish = std::ranges::all_of(journal.stagingFolders, exists) ||
                         std::ranges::none_of(journal.steps, awaitsRecords);
  for (const Backup& backup : canFinish ? finish(journal, storage) : stopWhereItIs(journal, storage)) {
    reporter.warn(fmt::format("what was at {} is kept in {}", environment.display(backup.original),
                              environment.display(backup.keptAt)));
  }
  if (canFinish) {
    reporter.note(fmt::format("finished the interrupted `{}` in {}", journal.summary, journal.root.string()));
  } else {
    reporter.warn(fmt::format("the staged files of the interrupted `{}` in {} were deleted; run it again",
                              journal.summary, journal.root.string()));
  }
}

}  // namespace

Applied runTransaction(ScopeContext& context, const Plan& plan, const Records& storedRecords) {
  const ScopeStorage& storage = context.storage;
  Journal journal = openJournal(context, plan, storedRecords);
  Staging staging(context, plan, journal);
  Applied applied;
  const DeferredSignals signals;
  try {
    removeTree(storage.savedFolder(journal.number));
    announce(journal, storage);
    staging.write(signals);
    writeJournal(storage.preparedJournal(), journal);
    syncDevices(journal);
    signals.throwIfPending();
    renamePath(storage.preparedJournal(), storage.decidedJournal());
    syncFolder(storage.folder());
    applied.backups = finish(journal, storage);
  } catch (const std::exception&) {
    if (!abandon(journal, storage)) {
      context.reporter.warn("the transaction could not be taken back; the next command will settle it");
    }
    throw;
  }
  context.records = staging.records();
  applied.warnings = staging.warnings();
  try {
    noteRoot(context);
    append(applied.warnings, cleanUp(journal, storage, Try::First));
    boundHistory(context, journal);
  } catch (const Error& error) {
    applied.warnings.push_back(fmt::format("{}; a later command will clear that away", error.what()));
  }
  return applied;
}

void recoverTransaction(const ScopeStorage& storage, const Environment& environment, Reporter& reporter) {
  if (!statusOf(storage.pendingFile()).exists()) {
    return;
  }
  const DeferredSignals signals;
  std::optional<Journal> ended;
  if (statusOf(storage.decidedJournal()).exists()) {
    ended = readJournal(storage.decidedJournal());
    resume(*ended, storage, environment, reporter);
  } else if (isCutShort(storage.pendingFile())) {
    // The announcement itself was cut short, so nothing was staged.
    removeTree(storage.preparedJournal());
    removeTree(storage.pendingFile());
  } else if (const Journal journal = readJournal(storage.pendingFile());
             statusOf(storage.historyEntry(journal.number)).exists()) {
    ended = readJournal(storage.historyEntry(journal.number));
  } else {
    discard(journal, storage, Try::Last);
    reporter.note(
        fmt::format("discarded the interrupted `{}` in {}", journal.summary, journal.root.string()));
  }
  for (const std::string& warning :
       ended ? cleanUp(*ended, storage, Try::Last) : std::vector<std::string>()) {
    reporter.warn(warning);
  }
}

}  // namespace skills
