#include "client/installer/merge/merge.hpp"

#include <algorithm>

#include "support/text/text.hpp"

namespace skills {
namespace {

std::string joined(const std::vector<std::string_view>& lines, std::size_t begin, std::size_t end) {
  std::string text;
  for (std::size_t index = begin; index < end; ++index) {
    text += lines[index];
  }
  return text;
}

/// One side's changes, consumed in order.
class Side {
 public:
  Side(const std::vector<std::string_view>& base, std::string_view text)
      : lines_(linesWithBreaks(text)), hunks_(diffLines(base, lines_)) {}

  const DiffHunk* next() const { return taken_ < hunks_.size() ? &hunks_[taken_] : nullptr; }

  /// Takes the next change if it overlaps the base lines [begin, end), and widens `end` to cover it. Changes
  /// to neighbouring lines are independent, but an insertion at another change's edge has no clear order.
  bool takeOverlapping(std::size_t begin, std::size_t& end) {
    const DiffHunk* hunk = next();
    if (hunk == nullptr || hunk->oldBegin > end ||
        (hunk->oldBegin == end && begin != end && hunk->oldBegin != hunk->oldEnd)) {
      return false;
    }
    end = std::max(end, hunk->oldEnd);
    ++taken_;
    return true;
  }

  /// Where a base line that follows the changes taken so far stands on this side.
  std::size_t positionOf(std::size_t baseLine) const {
    return taken_ == 0 ? baseLine : baseLine - hunks_[taken_ - 1].oldEnd + hunks_[taken_ - 1].newEnd;
  }

  const std::vector<std::string_view>& lines() const { return lines_; }

 private:
  std::vector<std::string_view> lines_;
  std::vector<DiffHunk> hunks_;
  std::size_t taken_ = 0;
};

bool isSame(const TreeFile* left, const TreeFile* right) {
  return left == nullptr || right == nullptr ? left == right : sameButForLineEndings(*left, *right);
}

std::string withLineEndingsOf(const std::string& model, const std::string& text) {
  const bool wantsCrLf = model.find("\r\n") != std::string::npos;
  if (wantsCrLf == (text.find("\r\n") != std::string::npos)) {
    return text;
  }
  return wantsCrLf ? replaceAll(text, "\n", "\r\n") : replaceAll(text, "\r\n", "\n");
}

/// Empty on a conflict, which `conflict` then describes.
std::optional<Blob> mergeContent(const Blob& base, const Blob& local, const Blob& upstream,
                                 EditConflict& conflict) {
  if (local.digest() == base.digest() || local.digest() == upstream.digest()) {
    return upstream;
  }
  if (upstream.digest() == base.digest()) {
    return local;
  }
  const std::optional<std::string> baseText = comparableText(base);
  const std::optional<std::string> localText = comparableText(local);
  const std::optional<std::string> upstreamText = comparableText(upstream);
  if (!baseText || !localText || !upstreamText) {
    conflict.reason = "changed both here and upstream, and is binary or too large to merge";
    return std::nullopt;
  }
  TextMerge merge = mergeText(withLineEndingsOf(*upstreamText, *baseText),
                              withLineEndingsOf(*upstreamText, *localText), *upstreamText);
  if (merge.conflicts.empty()) {
    return Blob(std::move(merge.text));
  }
  conflict.reason = "changed both here and upstream";
  conflict.lines = std::move(merge.conflicts);
  return std::nullopt;
}

/// For a file that each side changed in its own way.
std::optional<TreeFile> mergeFile(const TreeFile* base, const TreeFile* local, const TreeFile* upstream,
                                  EditConflict& conflict) {
  if (base == nullptr) {
    conflict.reason = "added both here and upstream";
  } else if (local == nullptr) {
    conflict.reason = "deleted here and changed upstream";
  } else if (upstream == nullptr) {
    conflict.reason = "changed here and deleted upstream";
  } else if (std::optional<Blob> content =
                 mergeContent(base->content, local->content, upstream->content, conflict)) {
    return TreeFile{*content,
                    local->executable == base->executable ? upstream->executable : local->executable};
  }
  return std::nullopt;
}

}  // namespace

TextMerge mergeText(std::string_view base, std::string_view local, std::string_view upstream) {
  const std::vector<std::string_view> baseLines = linesWithBreaks(base);
  Side ours(baseLines, local);
  Side theirs(baseLines, upstream);
  const auto nextChangeOf = [&](const Side& side) {
    return side.next() != nullptr ? side.next()->oldBegin : baseLines.size();
  };
  TextMerge merge;
  std::size_t end = 0;
  while (ours.next() != nullptr || theirs.next() != nullptr) {
    const std::size_t begin = std::min(nextChangeOf(ours), nextChangeOf(theirs));
    merge.text += joined(baseLines, end, begin);
    const std::size_t ourBegin = ours.positionOf(begin);
    const std::size_t theirBegin = theirs.positionOf(begin);
    end = begin;
    while (ours.takeOverlapping(begin, end) || theirs.takeOverlapping(begin, end)) {
    }
    const std::string original = joined(baseLines, begin, end);
    const std::string ourText = joined(ours.lines(), ourBegin, ours.positionOf(end));
    const std::string theirText = joined(theirs.lines(), theirBegin, theirs.positionOf(end));
    if (ourText != original && theirText != original && ourText != theirText) {
      merge.conflicts.push_back({ourBegin + 1, std::max(ourBegin + 1, ours.positionOf(end))});
    }
    merge.text += ourText == original ? theirText : ourText;
  }
  merge.text += joined(baseLines, end, baseLines.size());
  return merge;
}

bool collidesWith(const FileTree& files, std::string_view path) {
  const std::optional<RelativePath> parsed = RelativePath::parse(path);
  if (parsed && (files.contains(*parsed) || !subtree(files, *parsed).empty())) {
    return true;
  }
  for (std::size_t slash = path.find('/'); slash != std::string_view::npos;
       slash = path.find('/', slash + 1)) {
    if (findFile(files, path.substr(0, slash)) != nullptr) {
      return true;
    }
  }
  return false;
}

TreeMerge mergeTrees(const FileTree& base, const FileTree& local, const FileTree& upstream,
                     const fs::path& localFolder) {
  TreeMerge merge{.files = upstream};
  FileTree edits;
  for (const FileDifference& edit : compareTrees(base, local)) {
    const RelativePath path = RelativePath::require(edit.path);
    const TreeFile* original = findFile(base, edit.path);
    const TreeFile* ours = findFile(local, edit.path);
    const TreeFile* theirs = findFile(upstream, edit.path);
    if (isSame(ours, theirs)) {
      continue;
    }
    merge.files.erase(path);
    EditConflict conflict{.path = localFolder / edit.path};
    if (isSame(original, theirs)) {
      if (ours != nullptr) {
        edits.emplace(path, *ours);
      }
    } else if (const std::optional<TreeFile> merged = mergeFile(original, ours, theirs, conflict)) {
      edits.emplace(path, *merged);
    } else {
      merge.conflicts.push_back(std::move(conflict));
    }
  }
  for (const auto& [path, file] : edits) {
    if (collidesWith(merge.files, path.text())) {
      merge.conflicts.push_back(
          {localFolder / path.text(), "is in the way of a file or folder from upstream"});
    }
  }
  merge.files.merge(edits);
  return merge;
}

std::optional<ConflictSides> splitConflict(std::string_view text) {
  if (text.find("<<<<<<<") == std::string_view::npos) {
    return std::nullopt;
  }
  enum class Side { Both, Ours, Ancestor, Theirs };
  Side side = Side::Both;
  bool found = false;
  ConflictSides sides;
  for (const std::string_view line : splitLines(text)) {
    if (side == Side::Both && line.starts_with("<<<<<<<")) {
      side = Side::Ours;
    } else if (side == Side::Ours && line.starts_with("|||||||")) {
      side = Side::Ancestor;
    } else if ((side == Side::Ours || side == Side::Ancestor) && line.starts_with("=======")) {
      side = Side::Theirs;
    } else if (side == Side::Theirs && line.starts_with(">>>>>>>")) {
      side = Side::Both;
      found = true;
    } else {
      if (side == Side::Both || side == Side::Ours) {
        sides.ours.append(line).push_back('\n');
      }
      if (side == Side::Both || side == Side::Theirs) {
        sides.theirs.append(line).push_back('\n');
      }
    }
  }
  return found && side == Side::Both ? std::optional(std::move(sides)) : std::nullopt;
}

}  // namespace skills
