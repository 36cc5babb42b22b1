#pragma once

#include <string>

#include "client/parts/hooks/translation.hpp"
#include "client/workspace/session.hpp"
#include "support/process/process.hpp"

namespace skills {

struct PreparedLaunch {
  ProcessRequest process;
  /// Set for a hook that was written for another agent than the one that calls.
  std::optional<HookTranslation> translation;
  /// Any failure of the hook is a refusal.
  bool failsClosed = false;
};

/// The process for one launch, with its plugin's variables set. Throws if it may not run.
PreparedLaunch prepareLaunch(Session& session, const std::string& site, const std::string& name,
                             bool isGlobal);

/// Why an agent would not find this program to start a hook, as a cause and a next step. Empty if it would.
std::optional<Error> findLauncherFault(const Environment& environment);
/// Whether something that this user agreed to goes through the launcher.
bool usesLauncher(const LockedPlugin& plugin);

}  // namespace skills
