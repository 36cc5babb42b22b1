#pragma once

#include <vector>

#include "client/installer/landing.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/model/scope.hpp"
#include "client/workspace/profiles.hpp"
#include "support/process/environment.hpp"

namespace skills {

struct Ignoring {
  const Scope& scope;
  const Environment& environment;
  /// As the plan leaves them. A recorded plugin that is not among them keeps the lines that it has.
  const std::vector<const LockedPlugin*>& plugins;
  /// Whether the manifest has git ignore what is installed.
  bool ignoresFiles = false;
  /// Git ignores those that profiles decide about in any case.
  const UnchosenParts& inProfiles;
  bool mayChangeTeamsFiles = false;
};

/// Has the plan keep out of git what holds only for this user, and with `ignoresFiles` all that is installed.
/// No commit holds these lines, so they stay with the files through a branch switch.
void keepOutOfGit(const Ignoring& ignoring, Landing& landing, Plan& plan);

}  // namespace skills
