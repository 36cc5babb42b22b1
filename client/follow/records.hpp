#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/model/installation.hpp"
#include "client/workspace/repository.hpp"
#include "support/files/file_lock.hpp"

/// What `follow` remembers. A clone is followed only if both records say so: an archive can bring the one in
/// git's folder along, and a new clone can take the place of one that the state folder knows.
namespace skills {

/// In git's folder.
struct CloneRecord {
  /// From the top of a checkout.
  std::vector<std::string> projects;
  /// The digest of each hook that we wrote, by its path from git's folder.
  std::map<std::string, std::string> hookFiles;

  static std::optional<CloneRecord> read(const GitFolders& git);
  void write(const GitFolders& git) const;
  static void remove(const GitFolders& git);
};

/// In the state folder.
struct MachineRecord {
  struct Clone {
    Path gitFolder;
    std::string sign;  ///< Outlasts a move.
  };
  /// An entry among the user's own settings or, with no keys, a file of ours.
  struct StartEntry {
    std::string agent;
    Setting setting;
    std::string note;
  };

  std::vector<Clone> clones;
  std::vector<StartEntry> entries;
  bool followsGlobal = false;

  /// Hold it from reading to writing.
  static FileLock lock(const Environment& environment);
  static void noteMove(const GitFolders& git, const Environment& environment);
  static MachineRecord read(const Environment& environment);
  /// An empty record takes its file away.
  void write(const Environment& environment) const;

  bool has(const GitFolders& git) const;
  void forget(const GitFolders& git);
  void remember(const GitFolders& git);
};

/// Empty unless the user has run `follow` in this clone.
std::optional<CloneRecord> followedClone(const GitFolders& git, const Environment& environment);

}  // namespace skills
