#pragma once

#include "client/reconcile/target.hpp"

namespace skills {

/// For a request that may change no file that git tracks. A settings file or a removal is passed over with a
/// warning. Any other such change fails its plugin, and so does one that sets aside the user's work
/// unattended.
void spareTrackedFiles(Workspace& workspace, const Request& request, Plan& plan, Target& target);

}  // namespace skills
