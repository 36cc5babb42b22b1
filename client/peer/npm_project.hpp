#pragma once

#include <string>
#include <vector>

#include "client/sources/source.hpp"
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

/// Follows the dependencies and "skills" lists of the package.json in `root`, and with `workspaces` those of
/// its npm and pnpm workspaces. A fault in the project's own files throws; one in a dependency's is a
/// warning.
std::vector<NpmSkillSource> findNpmSkillSources(const fs::path& root, bool workspaces,
                                                const Environment& environment, Reporter& reporter);

}  // namespace skills
