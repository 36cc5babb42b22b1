#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <span>
#include <unordered_map>
#include <utility>

#include "client/installer/merge/merge.hpp"

namespace skills {
namespace {

/// One search looks this many edits ahead, which takes 8 MB. In very long files it looks less far, so that
/// the number of lines times the number of edits stays near `mostSteps`.
constexpr std::size_t mostEdits = 2000;
constexpr std::size_t fewestEdits = 32;
constexpr std::size_t mostSteps = 400'000'000;
/// Where a search does not arrive, runs of this many lines divide the work, and then ever shorter runs.
constexpr std::size_t longestRun = 64;

/// Equal lines have equal numbers.
using LineIds = std::span<const int>;
/// A line of the old list, and one of the new.
using LinePair = std::pair<std::uint32_t, std::uint32_t>;

/// Myers' greedy search for the fewest edits.
class Search {
 public:
  Search(LineIds before, LineIds after, std::size_t limit) : before_(before), after_(after) {
    while (!arrived_ && trace_.size() <= limit) {
      tryOneMoreEdit();
    }
  }

  bool arrived() const { return arrived_; }

  /// Calls `keep` for each pair of lines that the best path keeps, and returns where that path ends.
  LinePair follow(const std::function<void(std::size_t, std::size_t)>& keep) const {
    std::size_t slot = bestSlot_;
    const LinePair end = pointAt(trace_.size() - 1, slot);
    for (std::size_t edits = trace_.size(); edits-- > 0;) {
      for (int x = startOf(edits, slot); x < trace_[edits][slot]; ++x) {
        keep(x, x + edits - 2 * slot);
      }
      slot -= edits == 0 || comesByInsertion(edits, slot) ? 0 : 1;
    }
    return end;
  }

 private:
  bool comesByInsertion(std::size_t edits, std::size_t slot) const {
    return slot == 0 || (slot < edits && trace_[edits - 1][slot - 1] < trace_[edits - 1][slot]);
  }

  int startOf(std::size_t edits, std::size_t slot) const {
    if (edits == 0) {
      return 0;
    }
    return comesByInsertion(edits, slot) ? trace_[edits - 1][slot] : trace_[edits - 1][slot - 1] + 1;
  }

  /// A path can run past the end of a list.
  LinePair pointAt(std::size_t edits, std::size_t slot) const {
    const std::size_t x = trace_[edits][slot];
    return LinePair(std::min(x, before_.size()), std::min(x + edits - 2 * slot, after_.size()));
  }

  void tryOneMoreEdit() {
    const std::size_t edits = trace_.size();
    std::vector<int>& reach = trace_.emplace_back(edits + 1);
    std::size_t furthest = 0;
    for (std::size_t slot = 0; slot <= edits && !arrived_; ++slot) {
      std::size_t x = startOf(edits, slot);
      std::size_t y = x + edits - 2 * slot;
      for (; x < before_.size() && y < after_.size() && before_[x] == after_[y]; ++x, ++y) {
      }
      reach[slot] = static_cast<int>(x);
      arrived_ = x == before_.size() && y == after_.size();
      if (const std::size_t distance = std::min(x, before_.size()) + std::min(y, after_.size());
          distance >= furthest) {
        furthest = distance;
        bestSlot_ = slot;
      }
    }
  }

  LineIds before_;
  LineIds after_;
  /// For each number of edits D, how far into the old lines each diagonal -D, -D + 2, ... D has come.
  std::vector<std::vector<int>> trace_;
  std::size_t bestSlot_ = 0;
  bool arrived_ = false;
};

/// The hash and the start of each run of `length` lines that occurs only once, in order of the hashes.
std::vector<std::pair<std::size_t, std::uint32_t>> uniqueRuns(LineIds lines, std::size_t length) {
  std::vector<std::pair<std::size_t, std::uint32_t>> runs;
  runs.reserve(lines.size());
  for (std::size_t start = 0; start + length <= lines.size(); ++start) {
    const std::string_view bytes(reinterpret_cast<const char*>(&lines[start]), length * sizeof(int));
    runs.emplace_back(std::hash<std::string_view>()(bytes), start);
  }
  std::ranges::sort(runs);
  std::size_t kept = 0;
  for (std::size_t first = 0, next = 0; first < runs.size(); first = next) {
    for (; next < runs.size() && runs[next].first == runs[first].first; ++next) {
    }
    if (next == first + 1) {
      runs[kept++] = runs[first];
    }
  }
  runs.resize(kept);
  return runs;
}

/// The most of `pairs`, which are sorted, that are also in the order of the new list.
std::vector<LinePair> longestChain(const std::vector<LinePair>& pairs) {
  std::vector<std::uint32_t> ends;  // For each length, the pair that ends a chain of that length earliest.
  std::vector<std::uint32_t> previous(pairs.size());
  for (std::uint32_t index = 0; index < pairs.size(); ++index) {
    const auto place = std::ranges::lower_bound(ends, pairs[index].second, {},
                                                [&](std::uint32_t end) { return pairs[end].second; });
    previous[index] = place == ends.begin() ? 0 : *(place - 1);
    if (place == ends.end()) {
      ends.push_back(index);
    } else {
      *place = index;
    }
  }
  std::vector<LinePair> chain(ends.size());
  for (std::size_t length = ends.size(), index = ends.empty() ? 0 : ends.back(); length > 0; --length) {
    chain[length - 1] = pairs[index];
    index = previous[index];
  }
  return chain;
}

/// The starts of the runs that each list has exactly once, as far as they are in the same order.
std::vector<LinePair> anchorsOf(LineIds before, LineIds after, std::size_t length) {
  const auto oldRuns = uniqueRuns(before, length);
  std::vector<LinePair> pairs;
  auto old = oldRuns.begin();
  for (const auto& [hash, start] : uniqueRuns(after, length)) {
    for (; old != oldRuns.end() && old->first < hash; ++old) {
    }
    if (old != oldRuns.end() && old->first == hash && before[old->second] == after[start]) {
      pairs.emplace_back(old->second, start);
    }
  }
  std::ranges::sort(pairs);
  return longestChain(pairs);
}

/// One of the two lists.
struct Lines {
  /// The lines that take part in the comparison, and where each stands in the whole list.
  std::vector<int> ids;
  std::vector<std::uint32_t> positions;
  /// By position.
  std::vector<bool> kept;

  void keep(const int& id) { kept[positions[&id - ids.data()]] = true; }

  /// A line that the other list lacks is a change for certain, and need not be searched.
  void leaveOutAllBut(const Lines& other, std::size_t idCount) {
    std::vector<bool> isShared(idCount);
    for (const int id : other.ids) {
      isShared[id] = true;
    }
    std::size_t count = 0;
    for (std::size_t index = 0; index < ids.size(); ++index) {
      if (isShared[ids[index]]) {
        positions[count] = positions[index];
        ids[count++] = ids[index];
      }
    }
    ids.resize(count);
  }
};

class LineDiff {
 public:
  LineDiff(const std::vector<std::string_view>& before, const std::vector<std::string_view>& after)
      : limit_(std::clamp(mostSteps / (before.size() + after.size() + 1), fewestEdits, mostEdits)) {
    const std::size_t head = std::ranges::mismatch(before, after).in1 - before.begin();
    const std::size_t tail =
        std::mismatch(before.rbegin(), before.rend() - head, after.rbegin(), after.rend() - head).first -
        before.rbegin();
    std::unordered_map<std::string_view, int> ids;
    const auto middleOf = [&](const std::vector<std::string_view>& lines) {
      Lines middle{.kept = std::vector<bool>(lines.size(), true)};
      for (std::size_t index = head; index + tail < lines.size(); ++index) {
        middle.ids.push_back(ids.try_emplace(lines[index], static_cast<int>(ids.size())).first->second);
        middle.positions.push_back(static_cast<std::uint32_t>(index));
        middle.kept[index] = false;
      }
      return middle;
    };
    old_ = middleOf(before);
    new_ = middleOf(after);
    if (!alignExactly(old_.ids, new_.ids)) {
      old_.leaveOutAllBut(new_, ids.size());
      new_.leaveOutAllBut(old_, ids.size());
      align(old_.ids, new_.ids, longestRun);
    }
  }

  std::vector<DiffHunk> hunks() const {
    std::vector<DiffHunk> hunks;
    const auto endOfChange = [](const Lines& lines, std::size_t position) {
      for (; position < lines.kept.size() && !lines.kept[position]; ++position) {
      }
      return position;
    };
    for (std::size_t x = 0, y = 0; x < old_.kept.size() || y < new_.kept.size(); ++x, ++y) {
      const DiffHunk hunk{x, endOfChange(old_, x), y, endOfChange(new_, y)};
      if (hunk.oldEnd != x || hunk.newEnd != y) {
        hunks.push_back(hunk);
      }
      x = hunk.oldEnd;
      y = hunk.newEnd;
    }
    return hunks;
  }

 private:
  void keep(const int& oldLine, const int& newLine) {
    old_.keep(oldLine);
    new_.keep(newLine);
  }

  LinePair follow(const Search& search, LineIds before, LineIds after) {
    return search.follow([&](std::size_t x, std::size_t y) { keep(before[x], after[y]); });
  }

  /// False, with nothing done, if the lists differ too much for one search.
  bool alignExactly(LineIds before, LineIds after) {
    if (before.empty() || after.empty()) {
      return true;
    }
    const Search search(before, after, limit_);
    if (search.arrived()) {
      follow(search, before, after);
    }
    return search.arrived();
  }

  void align(LineIds before, LineIds after, std::size_t runLength) {
    for (; !before.empty() && !after.empty() && before.front() == after.front();
         before = before.subspan(1), after = after.subspan(1)) {
      keep(before.front(), after.front());
    }
    for (; !before.empty() && !after.empty() && before.back() == after.back();
         before = before.first(before.size() - 1), after = after.first(after.size() - 1)) {
      keep(before.back(), after.back());
    }
    if (runLength == 0) {
      // Nothing here is unique, so each search goes on from where the last one came furthest.
      while (!before.empty() && !after.empty()) {
        const auto [x, y] = follow(Search(before, after, limit_), before, after);
        before = before.subspan(x);
        after = after.subspan(y);
      }
    } else if (!alignExactly(before, after)) {
      std::size_t x = 0;
      std::size_t y = 0;
      for (const auto& [oldLine, newLine] : anchorsOf(before, after, runLength)) {
        align(before.subspan(x, oldLine - x), after.subspan(y, newLine - y), runLength / 4);
        keep(before[oldLine], after[newLine]);
        x = oldLine + 1;
        y = newLine + 1;
      }
      align(before.subspan(x), after.subspan(y), runLength / 4);
    }
  }

  std::size_t limit_;
  Lines old_;
  Lines new_;
};

}  // namespace

std::vector<DiffHunk> diffLines(const std::vector<std::string_view>& before,
                                const std::vector<std::string_view>& after) {
  return LineDiff(before, after).hunks();
}

}  // namespace skills
