#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "support/files/path.hpp"

namespace skills {

/// Counted from 1, both ends included.
struct LineRange {
  std::size_t first = 0;
  std::size_t last = 0;

  bool operator==(const LineRange&) const = default;
};

struct EditConflict {
  /// The edited file.
  Path path;
  /// Such as "changed both here and upstream".
  std::string reason;
  /// In the edited file. Empty if the conflict is about the file as a whole.
  std::vector<LineRange> lines;
};

enum class OnConflict { Stop, Mine, Theirs, Markers };

/// Decides one hunk, given the user's text and upstream's. A conflict about a whole file has no texts, and
/// cannot take markers.
using ConflictRule =
    std::function<OnConflict(const EditConflict&, const std::string& mine, const std::string& theirs)>;

}  // namespace skills
