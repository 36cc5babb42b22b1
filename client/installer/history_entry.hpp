#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/installer/plan.hpp"
#include "support/time.hpp"

namespace skills {

/// A scope's last transactions can be undone up to this number, and while what they keep fits this size.
constexpr std::size_t historyLength = 50;
constexpr std::uint64_t historyBytes = 256ULL << 20;

struct HistoryEntry {
  /// Counts up within a scope.
  std::int64_t number = 0;
  Time time;
  std::string summary;
  /// The number of the transaction that this one reversed.
  std::optional<std::int64_t> undoes;
  bool undone = false;
  std::vector<fs::path> paths;
  std::vector<Backup> backups;
};

/// The user's own work that one transaction displaced.
struct BackupFolder {
  fs::path path;
  Time time;
  std::uint64_t bytes = 0;
};

}  // namespace skills
