#pragma once

#include "client/reconcile/target.hpp"

namespace skills {

/// Brings the workspace's profiles in step with the target, and has the target move each plugin that they now
/// turn on or off.
void settleProfiles(Workspace& workspace, const Request& request, const std::set<std::string>& heldBack,
                    Target& target);

/// Has the profiles' plugins take their entries out of each file that another plugin's entries bring into
/// git.
void leaveTeamsFiles(Workspace& workspace, const std::set<std::string>& heldBack, Target& target);

}  // namespace skills
