#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace skills {

struct ConflictSides {
  std::string ours;
  std::string theirs;
};

/// The two files that git's conflict markers interleave. Empty for text without a whole conflict in it.
std::optional<ConflictSides> splitConflict(std::string_view text);

}  // namespace skills
