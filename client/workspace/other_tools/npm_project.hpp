#pragma once

#include <string>
#include <vector>

#include "client/model/source.hpp"
#include "support/error.hpp"
#include "support/files/files.hpp"
#include "support/process/environment.hpp"
#include "support/reporter.hpp"

namespace skills {

/// A place that package.json leads to for skills.
struct NpmSkillSource {
  /// An installed package's folder, or a git source that a "skills" list declares.
  Source source;
  /// The installed package, or the one that declares the git source. "." is the project.
  std::string package;
  std::string version;
  /// Empty for all.
  std::vector<std::string> skills;
  /// Steps from the project. Of two skills with one name, the nearer wins.
  std::size_t distance = 0;
};

struct NpmProject {
  std::vector<NpmSkillSource> sources;
  /// For each package.json that cannot be read, and so may lead to more.
  std::vector<Error> unread;
};

/// Follows the dependencies and "skills" lists of the package.json in `root`, and with `workspaces` those of
/// its npm and pnpm workspaces. A fault in the project's own files throws; one in a dependency's is a
/// warning.
NpmProject readNpmProject(const Path& root, bool workspaces, const Environment& environment,
                          Reporter& reporter);

}  // namespace skills
