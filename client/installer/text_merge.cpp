#include "client/installer/text_merge.hpp"

#include <algorithm>

#include "client/installer/text_diff.hpp"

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

}  // namespace skills
