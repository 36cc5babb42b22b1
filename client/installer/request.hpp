#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "client/installer/state.hpp"

namespace skills {

/// A whole file that changes with the skills, such as the manifest or a lock.
struct DocumentChange {
  fs::path path;
  std::optional<std::string> content;  ///< Empty removes the file.
};

/// The state that a command wants. Families that it does not name stay as they are.
struct Request {
  /// What becomes of a folder of ours that was edited, when that skill's content is asked for.
  enum class Edits {
    Replace,  ///< By the scope's rule for an occupied place, with a backup (`add`).
    Merge,    ///< Three ways; a conflict holds the family back (`update`).
    Restore,  ///< Replaced in any scope, with a backup (`install`, `update --force`).
    Keep,     ///< Left alone unless its digest changes, and then merged (`remove`, `enable`, `doctor --fix`).
  };

  /// For the history, such as "add pdf".
  std::string summary;
  /// Each replaces the record of its id: skills, agents, assets and settings not listed here go.
  std::vector<FamilyState> put;
  std::vector<std::string> drop;
  Edits edits = Edits::Replace;
  /// Overwrites an occupied place, takes a name from its owner, and allows a destination outside the project.
  bool force = false;
  /// The user agreed to overwrite the occupied places of an earlier plan.
  bool overwriteOccupied = false;
  /// Asked for a skill's or an asset's files by tree digest, when neither the request, the kept copies nor
  /// the disk has them. Empty if they cannot be had.
  std::function<std::optional<FileTree>(const std::string& familyId, const Digest& digest)> supply;
};

}  // namespace skills
