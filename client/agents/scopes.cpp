#include "client/agents/scopes.hpp"

#include <fmt/format.h>

#include "support/error.hpp"
#include "support/files/file_moves.hpp"

namespace skills {

std::optional<Scope> findProjectScope(const Environment& environment) {
  std::optional<fs::path> nearest;
  for (fs::path folder = realPath(environment.workingFolder);; folder = folder.parent_path()) {
    const auto holds = [&](const char* name) { return statusOf(folder / name).exists(); };
    if (holds(".git")) {
      return Scope{Scope::Kind::Project, nearest.value_or(folder)};
    }
    if (!nearest && (holds("skills.json") || holds("skills-lock.json"))) {
      nearest = folder;
    }
    if (!folder.has_relative_path()) {
      return std::nullopt;
    }
  }
}

Scope requireProjectScope(const Environment& environment) {
  if (std::optional<Scope> scope = findProjectScope(environment)) {
    return *scope;
  }
  throw Error(
      ExitCode::Usage,
      fmt::format("{} is not in a git repository, so there is no project here",
                  environment.workingFolder.string()),
      "run `git init` to make it one, or pass `-g` for your home folder or `--dir DIR` for any folder");
}

Scope globalScope(const Environment& environment) {
  return {Scope::Kind::Global, realPath(environment.home())};
}

Scope directoryScope(const Environment& environment, const fs::path& folder) {
  return {Scope::Kind::Directory, resolveLinks(environment.resolve(folder))};
}

}  // namespace skills
