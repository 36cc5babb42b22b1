#include "tests/harness/locations.hpp"

namespace skills::test {

Path sourceFolder() {
  return realPath(SKILLS_SOURCE_FOLDER);
}

Path builtProgram(std::string_view name) {
  return realPath(SKILLS_PROGRAM_FOLDER) / name;
}

std::optional<Path> sharedPath(std::string_view path) {
  const Path full = sourceFolder().parent() / "shared" / path;
  return statusOfTarget(full).exists() ? std::optional(realPath(full)) : std::nullopt;
}

}  // namespace skills::test
