#include "client/installer/merge/merge.hpp"

#include <fmt/format.h>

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

constexpr const char* changedOnBothSides = "changed both here and upstream";

std::string betweenMarkers(const std::string& mine, const std::string& theirs, std::string_view ending) {
  const auto ended = [&](const std::string& text) {
    return text.empty() || text.ends_with('\n') ? text : text + std::string(ending);
  };
  return fmt::format("<<<<<<< mine{0}{1}======={0}{2}>>>>>>> theirs{0}", ending, ended(mine), ended(theirs));
}

/// Merges a file that each side changed in its own way. Any of the three may be absent.
class FileMerger {
 public:
  FileMerger(Path path, const ConflictRule& rule, TreeMerge& merge)
      : path_(std::move(path)), rule_(rule), merge_(merge) {}

  /// Empty if the file goes, or conflicts.
  std::optional<TreeFile> run(const TreeFile* base, const TreeFile* local, const TreeFile* upstream) {
    if (local == nullptr || upstream == nullptr) {
      return takeOneSide(
          local, upstream,
          local == nullptr ? "deleted here and changed upstream" : "changed here and deleted upstream");
    }
    const TreeFile original = base == nullptr ? TreeFile() : *base;
    const bool executable =
        local->executable == original.executable ? upstream->executable : local->executable;
    if (local->content.digest() == original.content.digest() ||
        local->content.digest() == upstream->content.digest()) {
      return TreeFile{upstream->content, executable};
    }
    if (upstream->content.digest() == original.content.digest()) {
      return TreeFile{local->content, executable};
    }
    const std::optional<std::string> baseText = comparableText(original.content);
    const std::optional<std::string> localText = comparableText(local->content);
    const std::optional<std::string> upstreamText = comparableText(upstream->content);
    const std::string reason = base == nullptr ? "added both here and upstream" : changedOnBothSides;
    if (!baseText || !localText || !upstreamText) {
      return takeOneSide(local, upstream, reason + ", and is binary or too large to merge");
    }
    TextMerge text = mergeText(withLineEndingsOf(*upstreamText, *baseText),
                               withLineEndingsOf(*upstreamText, *localText), *upstreamText, rule_, path_);
    if (!text.conflicts.empty()) {
      merge_.conflicts.push_back(
          {path_, reason, base == nullptr ? std::vector<LineRange>() : text.conflicts});
      return std::nullopt;
    }
    if (text.hasMarkers) {
      merge_.marked.push_back(path_);
    }
    return TreeFile{Blob(std::move(text.text)), executable};
  }

 private:
  std::optional<TreeFile> takeOneSide(const TreeFile* local, const TreeFile* upstream, std::string reason) {
    const EditConflict conflict{path_, std::move(reason)};
    const OnConflict choice = rule_ ? rule_(conflict, "", "") : OnConflict::Stop;
    if (choice != OnConflict::Mine && choice != OnConflict::Theirs) {
      merge_.conflicts.push_back(conflict);
      return std::nullopt;
    }
    const TreeFile* chosen = choice == OnConflict::Mine ? local : upstream;
    return chosen == nullptr ? std::nullopt : std::optional(*chosen);
  }

  Path path_;
  const ConflictRule& rule_;
  TreeMerge& merge_;
};

}  // namespace

TextMerge mergeText(std::string_view base, std::string_view local, std::string_view upstream,
                    const ConflictRule& rule, const Path& file) {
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
    if (ourText == original || theirText == original || ourText == theirText) {
      merge.text += ourText == original ? theirText : ourText;
      continue;
    }
    const LineRange lines{ourBegin + 1, std::max(ourBegin + 1, ours.positionOf(end))};
    const OnConflict choice =
        rule ? rule({file, changedOnBothSides, {lines}}, ourText, theirText) : OnConflict::Stop;
    if (choice == OnConflict::Markers) {
      merge.text +=
          betweenMarkers(ourText, theirText, upstream.find("\r\n") == upstream.npos ? "\n" : "\r\n");
      merge.hasMarkers = true;
    } else if (choice == OnConflict::Stop) {
      merge.conflicts.push_back(lines);
    } else {
      merge.text += choice == OnConflict::Mine ? ourText : theirText;
    }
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
                     const Path& localFolder, const ConflictRule& rule) {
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

    if (isSame(original, theirs)) {
      if (ours != nullptr) {
        edits.emplace(path, *ours);
      }
    } else if (const auto merged =
                   FileMerger(localFolder / edit.path, rule, merge).run(original, ours, theirs)) {
      edits.emplace(path, *merged);
    }
  }
  std::erase_if(edits, [&](const auto& edit) {
    if (!collidesWith(merge.files, edit.first.text())) {
      return false;
    }
    const EditConflict conflict{localFolder / edit.first.text(),
                                "is in the way of a file or folder from upstream"};
    const OnConflict choice = rule ? rule(conflict, "", "") : OnConflict::Stop;
    if (choice == OnConflict::Mine) {
      std::erase_if(merge.files, [&](const auto& file) {
        return file.first.isWithin(edit.first) || edit.first.isWithin(file.first);
      });
    } else if (choice != OnConflict::Theirs) {
      merge.conflicts.push_back(conflict);
    }
    return choice == OnConflict::Theirs;
  });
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
