#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "client/installer/history_entry.hpp"
#include "client/installer/journal.hpp"
#include "client/installer/scope_context.hpp"

namespace skills {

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

/// Reverses the steps of the last transaction that is neither an undo nor undone.
Plan planLastUndo(ScopeContext& context);

}  // namespace skills
