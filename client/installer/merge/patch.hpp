/// Patches as git writes them and `git apply` takes them, less links and changes to binary files.
///
/// Git may convert the line endings of a committed patch, so they play no part in its digest or its effect.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/digest.hpp"
#include "support/files/file_tree.hpp"

namespace skills {

struct PatchLine {
  char sign = ' ';
  /// With its LF, if it has a line break.
  std::string text;
};

struct PatchHunk {
  /// Where it starts in the old file, counted from 0.
  std::size_t start = 0;
  std::vector<PatchLine> lines;
};

/// All that a patch does to one path. It reads only unpatched files, so it does not depend on the others.
struct FilePatch {
  RelativePath path;
  /// The file that the hunks start from: `path`, or the one that was renamed or copied to it. Without one,
  /// they start from nothing.
  std::optional<RelativePath> origin;
  /// There is no file at `path` before, or none after.
  bool isAdded = false;
  bool isDeleted = false;
  /// Absent leaves the mode as it is.
  std::optional<bool> executable;
  /// The hunks of each commit that changes the text, in order.
  std::vector<std::vector<PatchHunk>> rounds;
  /// Without this, a file that mixes LF and CRLF gets CRLF throughout, as the digests of older locks expect.
  bool keepsMixedEndings = false;

  /// Turns `path` in `files` from the state before into the state after, or returns false and leaves it.
  bool applyTo(FileTree& files) const;
  /// These two go from the origin to the result and back. They are empty if a hunk does not fit.
  std::optional<TreeFile> resultOf(TreeFile file) const;
  std::optional<TreeFile> originOf(TreeFile result) const;
};

struct Patch {
  /// What people wrote above the first file.
  std::string preamble;
  /// One for each path.
  std::vector<FilePatch> files;
};

/// After a hunk's second @@, where git reads nothing, this asks for `keepsMixedEndings`.
constexpr std::string_view mixedEndingsNote = " keeps mixed line endings";

Digest digestOfPatch(std::string_view text);

/// An error gives `name` and the line, and quotes nothing but paths.
Patch parsePatch(std::string_view text, const std::string& name);

/// Throws `Refused` for a file that differs and is not UTF-8 text.
std::string formatPatch(const FileTree& before, const FileTree& after);

}  // namespace skills
