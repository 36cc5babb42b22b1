/// Patches as `git diff` writes them and `git apply` takes them, less renames, links and binary files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files/file_tree.hpp"

namespace skills {

struct PatchHunk {
  /// Where `before` starts in the old file, counted from 0.
  std::size_t start = 0;
  /// Each line with its line break, if it has one.
  std::vector<std::string> before;
  std::vector<std::string> after;
  /// With no line of context on a side, the hunk belongs at that end of the file.
  bool isAtStart = false;
  bool isAtEnd = false;
};

struct FilePatch {
  RelativePath path;
  bool isAdded = false;
  bool isDeleted = false;
  /// Absent leaves the mode as it is.
  std::optional<bool> executable;
  std::vector<PatchHunk> hunks;

  /// Turns `files` from the state before into the state after, or returns false and leaves them. The file
  /// keeps its line endings.
  bool applyTo(FileTree& files) const;
  FilePatch reversed() const;
};

struct Patch {
  /// What people wrote above the first file.
  std::string preamble;
  std::vector<FilePatch> files;
};

/// `text` has LF endings. An error gives `name` and the line, and quotes nothing but paths.
Patch parsePatch(std::string_view text, const std::string& name);

/// Throws `Refused` for a file that differs and is not UTF-8 text.
std::string formatPatch(const FileTree& before, const FileTree& after);

}  // namespace skills
