#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/model/plan.hpp"
#include "support/files/file_tree.hpp"

namespace skills {

/// Comparing and merging texts and file trees.

/// Lines [oldBegin, oldEnd) give way to lines [newBegin, newEnd), counted from 0.
struct DiffHunk {
  std::size_t oldBegin = 0;
  std::size_t oldEnd = 0;
  std::size_t newBegin = 0;
  std::size_t newEnd = 0;
};

/// Each line with its line break, if it has one.
std::vector<std::string_view> linesWithBreaks(std::string_view text);
/// The changes from one list of lines to the other, in order. Minimal up to about 2,000 changed lines,
/// and close to that beyond.
std::vector<DiffHunk> diffLines(const std::vector<std::string_view>& before,
                                const std::vector<std::string_view>& after);

/// The text of a file that is small enough to compare by lines and holds no NUL; else empty.
std::optional<std::string> comparableText(const Blob& content);
/// With LF for each CRLF.
std::string withoutCarriageReturns(std::string_view text);
/// CRLF if most lines end so, else LF.
std::string_view usualLineEnding(std::string_view text);
/// `file` with these line endings, if it is text.
TreeFile withLineEndings(TreeFile file, std::string_view ending);

/// The digest that the tree has once all of its text has these line endings.
Digest digestWithLineEndings(const FileTree& files, std::string_view ending);
/// The same mode and bytes, but for CRLF against LF in text.
bool sameButForLineEndings(const TreeFile& left, const TreeFile& right);

struct FileDifference {
  enum class Kind { Added, Changed, Removed };
  std::string path;
  Kind kind = Kind::Changed;
};
/// In byte order of the paths. A change of line endings alone is no difference.
std::vector<FileDifference> compareTrees(const FileTree& before, const FileTree& after);

/// A patch with three lines of context, whose paths read "a/`folder`/…" and "b/`folder`/…". Binary files and
/// changed modes get one line each. Empty if nothing differs. Pass it through `printable` for a terminal.
std::string unifiedDiff(const FileTree& before, const FileTree& after, std::string_view folder);

/// Only the hunks of such a patch. Old lines keep their endings, and new ones get the usual one of `before`.
std::string unifiedHunks(std::string_view before, std::string_view after);

struct TextMerge {
  /// Only meaningful without conflicts.
  std::string text;
  /// Lines of `local`.
  std::vector<LineRange> conflicts;
  bool hasMarkers = false;
};

/// Applies both sides' changes to `base`, line by line. Changes conflict where they overlap and differ,
/// unless `rule` settles that. It is told of `file`.
TextMerge mergeText(std::string_view base, std::string_view local, std::string_view upstream,
                    const ConflictRule& rule = {}, const Path& file = {});

struct TreeMerge {
  /// Only meaningful without conflicts.
  FileTree files;
  std::vector<EditConflict> conflicts;
  std::vector<Path> marked;
};

/// Carries what `local` changed in `base` over to `upstream`, whose line endings win. Conflicts are named as
/// paths below `localFolder`.
TreeMerge mergeTrees(const FileTree& base, const FileTree& local, const FileTree& upstream,
                     const Path& localFolder, const ConflictRule& rule = {});

/// Whether `path` cannot be added to `files`: it is there, a folder there, or below a file there.
bool collidesWith(const FileTree& files, std::string_view path);

struct ConflictSides {
  std::string ours;
  std::string theirs;
};

/// The two files that git's conflict markers interleave. Empty for text without a whole conflict in it.
std::optional<ConflictSides> splitConflict(std::string_view text);

}  // namespace skills
