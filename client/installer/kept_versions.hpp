#pragma once

#include <optional>
#include <set>
#include <string>

#include "support/files/file_tree.hpp"

namespace skills {

/// One packed copy of each installed version, named by its tree digest: the base for merging, comparing,
/// undoing and repairing. A pack is a format line, then for each file a line "x|- SIZE PATH" and its bytes.
class KeptVersions {
 public:
  explicit KeptVersions(fs::path folder) : folder_(std::move(folder)) {}

  fs::path pathOf(const Digest& version) const { return folder_ / version.hex(); }
  bool has(const Digest& version) const;
  /// Empty if the pack is missing, or does not hold that version.
  std::optional<FileTree> read(const Digest& version, Spool& spool) const;
  /// The folder must exist. Does not sync.
  void write(const Digest& version, const FileTree& files) const;
  void removeAllBut(const std::set<Digest>& versions) const;

 private:
  fs::path folder_;
};

}  // namespace skills
