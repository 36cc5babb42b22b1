#pragma once

#include <cstdint>
#include <string_view>

#include "support/digest.hpp"
#include "support/files/path.hpp"

namespace skills {

/// The statuses of some paths, which change whenever a file or a folder's list does.
struct Stamp {
  Digest digest;
  std::int64_t newest = 0;
};

/// Each of `lines` is a path from `root`.
Stamp stampOfPaths(const Path& root, std::string_view lines);

}  // namespace skills
