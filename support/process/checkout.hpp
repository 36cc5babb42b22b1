/// Questions to git about the user's own working tree. Without git, or outside a repository, nothing is
/// tracked and nothing is ignored.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/files/files.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// What git prints when it is run in `folder`. Empty if it fails.
std::optional<std::string> askGit(const Path& folder, Environment environment,
                                  const std::vector<std::string>& arguments, std::string input = {});
/// The same for a command that was given `-z`.
std::vector<std::string> askGitForList(const Path& folder, const Environment& environment,
                                       const std::vector<std::string>& arguments, std::string input = {});

/// The files that the repository of `folder` tracks at or below `name`, and whether it has each as
/// executable.
std::map<Path, bool> trackedFilesIn(const Path& folder, const Environment& environment,
                                    const std::string& name = ".");
/// The same at or below `place`, by the repository that holds it.
std::map<Path, bool> trackedFiles(const Path& place, const Environment& environment);
/// Those of `paths`, which start at `folder` and need not exist, that git ignores.
std::vector<std::string> ignoredAmong(const Path& folder, const std::vector<std::string>& paths,
                                      const Environment& environment);

}  // namespace skills
