#include <algorithm>
#include <cstddef>
#include <span>
#include <unordered_map>

#include "client/installer/text_diff.hpp"

namespace skills {
namespace {

/// Bounds the search's time and memory. Past it, what is left counts as one change.
constexpr std::ptrdiff_t mostEdits = 2000;

using LineIds = std::span<const int>;
/// For each number of edits D, how far into the old lines each diagonal -D, -D + 2, ... D has come.
using Trace = std::vector<std::vector<int>>;

bool comesByInsertion(const std::vector<int>& previous, std::size_t slot) {
  return slot == 0 || (slot < previous.size() && previous[slot - 1] < previous[slot]);
}

/// Myers' greedy search. Empty if the lists differ by more than `mostEdits`.
Trace search(LineIds before, LineIds after) {
  Trace trace;
  for (std::ptrdiff_t edits = 0; edits <= mostEdits; ++edits) {
    std::vector<int> reach(edits + 1);
    bool arrived = false;
    for (std::size_t slot = 0; slot < reach.size(); ++slot) {
      std::ptrdiff_t x = 0;
      if (edits > 0) {
        x = comesByInsertion(trace.back(), slot) ? trace.back()[slot] : trace.back()[slot - 1] + 1;
      }
      std::ptrdiff_t y = x + edits - 2 * static_cast<std::ptrdiff_t>(slot);
      for (; x < std::ssize(before) && y < std::ssize(after) && before[x] == after[y]; ++x, ++y) {
      }
      reach[slot] = static_cast<int>(x);
      arrived = arrived || (x == std::ssize(before) && y == std::ssize(after));
    }
    trace.push_back(std::move(reach));
    if (arrived) {
      return trace;
    }
  }
  return {};
}

std::vector<DiffHunk> walkBack(const Trace& trace, std::size_t oldSize, std::size_t newSize) {
  std::vector<DiffHunk> hunks;
  std::size_t slot = (trace.size() - 1 + oldSize - newSize) / 2;
  for (std::size_t edits = trace.size() - 1; edits > 0; --edits) {
    const bool insertion = comesByInsertion(trace[edits - 1], slot);
    slot -= insertion ? 0 : 1;
    const std::size_t x = trace[edits - 1][slot];
    const std::size_t y = x + (edits - 1) - 2 * slot;
    const DiffHunk edit{x, insertion ? x : x + 1, y, insertion ? y + 1 : y};
    if (!hunks.empty() && hunks.back().oldBegin == edit.oldEnd && hunks.back().newBegin == edit.newEnd) {
      hunks.back().oldBegin = x;
      hunks.back().newBegin = y;
    } else {
      hunks.push_back(edit);
    }
  }
  std::ranges::reverse(hunks);
  return hunks;
}

}  // namespace

std::vector<std::string_view> linesWithBreaks(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return lines;
}

std::vector<DiffHunk> diffLines(const std::vector<std::string_view>& before,
                                const std::vector<std::string_view>& after) {
  const std::size_t head = std::ranges::mismatch(before, after).in1 - before.begin();
  const std::size_t tail =
      std::mismatch(before.rbegin(), before.rend() - head, after.rbegin(), after.rend() - head).first -
      before.rbegin();
  std::unordered_map<std::string_view, int> ids;
  const auto middleOf = [&](const std::vector<std::string_view>& lines) {
    std::vector<int> middle;
    for (std::size_t index = head; index + tail < lines.size(); ++index) {
      middle.push_back(ids.emplace(lines[index], static_cast<int>(ids.size())).first->second);
    }
    return middle;
  };
  const std::vector<int> oldIds = middleOf(before);
  const std::vector<int> newIds = middleOf(after);
  const Trace trace = search(oldIds, newIds);
  std::vector<DiffHunk> hunks = trace.empty() ? std::vector<DiffHunk>{{0, oldIds.size(), 0, newIds.size()}}
                                              : walkBack(trace, oldIds.size(), newIds.size());
  for (DiffHunk& hunk : hunks) {
    hunk = {hunk.oldBegin + head, hunk.oldEnd + head, hunk.newBegin + head, hunk.newEnd + head};
  }
  return hunks;
}

}  // namespace skills
