#pragma once

#include <string>
#include <string_view>

#include "client/workspace/repository.hpp"

/// `install --auto`: brings a followed checkout in step with its locks, with nobody there.
namespace skills {

/// What the history calls such a run.
constexpr std::string_view catchUpSummary = "install --auto";

/// The `--caller` of the process that asks the registries while the agent goes on.
constexpr std::string_view backgroundCaller = "background";

struct CatchUpOptions {
  /// Git fires several hooks for one command, so for them what has just failed is not tried again.
  bool isForGit = false;
  /// A committed entry calls. It acts in a cloud agent too, and elsewhere says what is missing.
  bool isShared = false;
  /// Someone waits for it, so revocations are checked in the background, and reported by the next run.
  bool isInAHurry = false;
  bool offline = false;
};

struct CaughtUp {
  std::string line;  ///< On what changed or could not. Empty if there is nothing to say.
  bool hasChanged = false;
};

/// Throws nothing.
CaughtUp catchUp(Environment environment, const CatchUpOptions& options);

/// What that background process does.
void checkRecalls(const Environment& environment);
/// Removes what `catchUp` has noted in the clone's checkouts.
void forgetCatchUps(const GitFolders& git);

}  // namespace skills
