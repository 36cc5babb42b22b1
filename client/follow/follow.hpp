#pragma once

#include <string>
#include <vector>

#include "client/follow/git_hooks.hpp"
#include "client/model/scope.hpp"
#include "support/error.hpp"

/// Opting a clone in and out. Each step can be repeated, so one that is cut short needs no journal.
namespace skills {

struct Following {
  GitCoverage git;
  /// The agents whose start-of-session hook was set up or taken out, each with its file.
  std::vector<std::pair<std::string, Path>> agents;
  std::vector<std::string> warnings;
  std::vector<Error> failures;
};

/// Throws a `Usage` error if git does not know the project's repository.
GitFolders requireGitFolders(const Scope& project);

/// `projects` lie in one checkout.
Following follow(const std::vector<Scope>& projects, const Environment& environment);
/// The agents' hooks serve every followed clone, and go with the last.
Following unfollow(const GitFolders& git, const Environment& environment);

/// Has the agents' hooks watch the global scope for revocations, or no longer.
Following followGlobal(bool isOn, const Environment& environment);
/// Writes or removes the entries that a team commits, for those of `agents` that have such a file.
Following shareFollowing(const Scope& project, const std::vector<std::string>& agents, bool isOn,
                         const Environment& environment);

}  // namespace skills
