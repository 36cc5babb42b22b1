#include <algorithm>
#include <functional>
#include <utility>

#include "client/installer/transaction/transaction.hpp"
#include "support/files/file_moves.hpp"
#include "support/text/glob.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Weighing the whole history takes a while, so it waits for this many transactions, or for a heavy one.
constexpr std::int64_t weighingInterval = 10;
constexpr std::uint64_t heavyBytes = historyBytes / 16;

/// What only `journal` keeps, beyond the versions in `needed`, to which it adds its own.
std::uint64_t weigh(const ScopeContext& context, const Journal& journal, std::set<Digest>& needed) {
  std::uint64_t total = sizeOnDisk(context.storage.savedFolder(journal.number));
  for (const Digest& version : journal.formerVersions) {
    if (needed.insert(version).second) {
      total += sizeOnDisk(context.kept.pathOf(version));
    }
  }
  return total;
}

/// Oldest first, and a journal before its saved files, so that a crash leaves no entry that cannot be undone.
void dropUpTo(const ScopeStorage& storage, std::int64_t last) {
  const std::vector<std::int64_t> numbers = historyNumbers(storage);
  for (auto number = numbers.rbegin(); number != numbers.rend(); ++number) {
    if (*number <= last) {
      removeTree(storage.historyEntry(*number));
    }
  }
  for (const FolderEntry& entry : listFolder(storage.historyFolder())) {
    if (const std::optional<std::uint64_t> number = parseUnsigned(entry.name);
        number && std::cmp_less_equal(*number, last)) {
      removeTree(storage.historyFolder() / entry.name);
    }
  }
}

/// An undo does not count towards the length, or each would push out a transaction that can still be undone.
void dropPastBounds(const ScopeContext& context) {
  std::size_t length = 0;
  std::set<Digest> needed = versionsOf(context.records);
  std::uint64_t total = 0;
  const std::vector<std::int64_t> numbers = historyNumbers(context.storage);
  for (const std::int64_t number : numbers) {
    std::set<Digest> withThis = needed;
    const Journal journal = readJournal(context.storage.historyEntry(number));
    total += weigh(context, journal, withThis);
    if (length == historyLength || (total > historyBytes && number != numbers.front())) {
      dropUpTo(context.storage, number);
      break;
    }
    needed = std::move(withThis);
    length += journal.listed && !journal.undoes ? 1 : 0;
  }
  context.kept.removeAllBut(needed);
}

}  // namespace

std::vector<std::int64_t> historyNumbers(const ScopeStorage& storage) {
  std::vector<std::int64_t> numbers;
  for (const FolderEntry& entry : listFolder(storage.historyFolder())) {
    const Path name = entry.name;
    if (const std::optional<std::uint64_t> number = parseUnsigned(name.stem());
        number && name.extension() == ".json") {
      numbers.push_back(static_cast<std::int64_t>(*number));
    }
  }
  std::ranges::sort(numbers, std::greater());
  return numbers;
}

std::vector<HistoryEntry> readHistory(const ScopeStorage& storage) {
  // What was agreed to lies there, and is no file of the user's.
  const Path stateFolder = resolveLinks(storage.folder().parent().parent());
  std::vector<HistoryEntry> entries;
  std::set<std::int64_t> undone;
  for (const std::int64_t number : historyNumbers(storage)) {
    const Journal journal = readJournal(storage.historyEntry(number));
    if (!journal.listed) {
      continue;
    }
    HistoryEntry entry{number, journal.time, journal.summary, journal.undoes, undone.contains(number)};
    const bool hasBackups = statusOf(storage.backupsFolder() / journal.id).exists();
    for (const JournalStep& step : journal.steps) {
      if (!step.isVisible() || isWithin(step.path, stateFolder)) {
        continue;
      }
      entry.paths.push_back(step.path);
      if (hasBackups && statusOf(journal.backupOf(step, storage)).exists()) {
        entry.backups.push_back({step.path, journal.backupOf(step, storage)});
      }
    }
    undone.insert(journal.undoes.value_or(0));
    entries.push_back(std::move(entry));
  }
  return entries;
}

std::set<Digest> versionsOf(const Records& records) {
  std::set<Digest> versions;
  for (const auto& [place, version] : records.versions) {
    versions.insert(version);
  }
  for (const Installation& plugin : records.plugins) {
    for (const Placement& placement : plugin.placements) {
      if (placement.digest) {
        versions.insert(*placement.digest);
      }
    }
  }
  return versions;
}

void boundHistory(const ScopeContext& context, const Journal& newest) {
  std::set<Digest> counted;
  if (newest.number % weighingInterval == 0 || weigh(context, newest, counted) > heavyBytes) {
    dropPastBounds(context);
  }
}

std::vector<BackupFolder> listBackups(const ScopeStorage& storage) {
  std::vector<BackupFolder> folders;
  for (const FolderEntry& entry : listFolder(storage.backupsFolder())) {
    if (!matchesGlob("[0-9]*T??????Z-??????", entry.name)) {
      continue;  // Not a transaction's id, so the user put it here.
    }
    const Path path = storage.backupsFolder() / entry.name;
    const Time time(std::chrono::duration_cast<std::chrono::seconds>(
        std::chrono::nanoseconds(statusOf(path).modifyTimeNs)));
    folders.push_back({path, time, sizeOnDisk(path)});
  }
  return folders;
}

void removeBackupFolders(const ScopeContext& context, const std::vector<BackupFolder>& folders) {
  std::set<std::int64_t> undone;
  for (const std::int64_t number : historyNumbers(context.storage)) {
    const Journal journal = readJournal(context.storage.historyEntry(number));
    const bool losesBackup = std::ranges::any_of(
        folders, [&](const BackupFolder& folder) { return folder.path.fileName() == journal.id; });
    if (losesBackup && !journal.undoes && !undone.contains(number)) {
      dropUpTo(context.storage, number);
      break;
    }
    undone.insert(journal.undoes.value_or(0));
  }
  for (const BackupFolder& folder : folders) {
    removeTree(context.storage.backupsFolder() / folder.path.fileName());
  }
  dropPastBounds(context);
}

}  // namespace skills
