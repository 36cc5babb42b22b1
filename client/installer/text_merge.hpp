#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace skills {

/// Counted from 1, both ends included.
struct LineRange {
  std::size_t first = 0;
  std::size_t last = 0;

  bool operator==(const LineRange&) const = default;
};

struct TextMerge {
  /// Only meaningful without conflicts.
  std::string text;
  /// Lines of `local`.
  std::vector<LineRange> conflicts;
};

/// Applies both sides' changes to `base`, line by line. Changes conflict where they overlap and differ.
TextMerge mergeText(std::string_view base, std::string_view local, std::string_view upstream);

}  // namespace skills
