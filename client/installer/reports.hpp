#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/installer/merge/merge.hpp"
#include "client/model/plan.hpp"
#include "client/model/source.hpp"
#include "support/time.hpp"

namespace skills {

/// What the installer tells its callers about places and past transactions.

/// How one place of a placement compares with the records.
struct PlaceReport {
  enum class State {
    Intact,
    Edited,
    Outdated,  ///< Unedited, but the version that was installed before `assume` named another.
    Missing,
    BrokenLink,
    WrongKind,  ///< Such as a file where a folder belongs.
    Unreadable,
    Source,  ///< The folder that the skill was added from, which is the user's to change.
  };

  Path path;
  Path real;  ///< With the links of its parents resolved.
  std::vector<std::string> agents;
  State state = State::Intact;
  bool isLink = false;
  bool parked = false;
  /// A skill without its SKILL.md counts as edited, but is of no use as it is.
  bool lostItsSkillFile = false;
  /// For `Edited`. Empty if no copy of the installed version is at hand to compare with.
  std::vector<FileDifference> changes;
  /// Those of them that hold conflict markers.
  std::vector<std::string> markedFiles;
  /// What the source never shipped, which is no edit: ".env", "node_modules/ (812 files)".
  std::vector<std::string> localFiles;
  /// It is intact as git has it, but git has lost an executable bit.
  bool lacksModes = false;
  /// The version that its files started from, which after a pull is not the wanted one.
  std::optional<Digest> base;
  /// For `Unreadable`: the cause.
  std::string problem;
};

/// Completes "the place is ...": "intact", "edited", "a broken link".
std::string_view describe(PlaceReport::State state);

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
  std::vector<Path> paths;
  std::vector<Backup> backups;
};

/// The user's own work that one transaction displaced.
struct BackupFolder {
  Path path;
  Time time;
  std::uint64_t bytes = 0;
};

}  // namespace skills
