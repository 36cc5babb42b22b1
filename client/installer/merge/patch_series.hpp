/// Sums up the commits of a patch, which may change, rename and copy one file many times.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "client/installer/merge/patch.hpp"

namespace skills {

/// What one commit does to one file, as the patch states it.
struct StatedChange {
  /// Where it starts in the patch, counted from 0.
  std::size_t line = 0;
  RelativePath path;
  /// The file that is renamed or copied to `path`.
  std::optional<RelativePath> from;
  bool isRename = false;
  bool isAdded = false;
  bool isDeleted = false;
  /// How `diff -N` shows a file that is gone.
  bool isDatedAsAbsent = false;
  bool keepsMixedEndings = false;
  std::optional<bool> executable;
  std::vector<PatchHunk> hunks;
};

using StatedCommit = std::vector<StatedChange>;
/// Is told the line and the problem, and throws.
using RefuseChange = std::function<void(std::size_t, const std::string&)>;

std::vector<FilePatch> sumOfCommits(const std::vector<StatedCommit>& commits, const RefuseChange& refuse);

}  // namespace skills
