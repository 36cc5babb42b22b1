#include "tests/harness/locations.hpp"

namespace skills::test {

fs::path sourceFolder() {
  return SKILLS_SOURCE_FOLDER;
}

fs::path builtProgram(std::string_view name) {
  return fs::path(SKILLS_PROGRAM_FOLDER) / name;
}

std::optional<fs::path> sharedPath(std::string_view path) {
  const fs::path full = sourceFolder().parent_path() / "shared" / path;
  return statusOfTarget(full).exists() ? std::optional(realPath(full)) : std::nullopt;
}

}  // namespace skills::test
