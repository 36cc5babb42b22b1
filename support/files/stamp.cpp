#include "support/files/stamp.hpp"

#include <algorithm>
#include <array>

#include "support/files/files.hpp"
#include "support/text/text.hpp"

namespace skills {

Stamp stampOfPaths(const Path& root, std::string_view lines) {
  std::string facts;
  Stamp stamp;
  for (const std::string_view path : splitLines(lines)) {
    const FileStatus status = statusOfTarget(root / path);
    const std::array<std::uint64_t, 4> numbers{status.size, status.inode,
                                               static_cast<std::uint64_t>(status.changeTimeNs),
                                               static_cast<std::uint64_t>(status.modifyTimeNs)};
    facts.append(reinterpret_cast<const char*>(numbers.data()), sizeof numbers);
    stamp.newest = std::max(stamp.newest, status.changeTimeNs);
  }
  stamp.digest = Digest::of(facts);
  return stamp;
}

}  // namespace skills
