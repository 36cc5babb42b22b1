#pragma once

#include <string>

#include "client/reconcile/target.hpp"

namespace skills {

/// For a user who is asked about a plugin's hooks or one of its servers: what has changed in the plugin since
/// the version that they agreed to or, if there is none, the files that its commands lead to.
std::string showScripts(Workspace& workspace, const LockedPlugin& plugin, const Part& part,
                        const Target& target);

}  // namespace skills
