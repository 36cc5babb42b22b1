#pragma once

#include <vector>

#include "client/installer/landing.hpp"
#include "client/model/consent.hpp"
#include "client/model/installation.hpp"
#include "client/model/scope.hpp"
#include "client/workspace/workspace.hpp"
#include "support/process/environment.hpp"

namespace skills {

struct TriggerSearch {
  const Scope& scope;
  const Environment& environment;
  Landing& landing;
  const Consent& consent;
  const FileLookup& lookUp;
};

/// Reads the plugin's files and entries as they will be, the way an agent's loader would. That includes
/// merged edits, and files in its folders that no record names. It goes by what lands, and not by what was
/// meant to.
std::vector<Trigger> findTriggers(const TriggerSearch& search, const LockedPlugin& plugin);
/// The same for the disk as it is.
std::vector<Trigger> findTriggers(Workspace& workspace, const LockedPlugin& plugin);

}  // namespace skills
