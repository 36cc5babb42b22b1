#pragma once

#include "client/installer/landing.hpp"
#include "client/reconcile/target.hpp"

namespace skills {

/// Has the plan record what the user agreed to, and what `skills run` may start on that account. Warns of
/// what will not run after all.
void recordConsent(Workspace& workspace, Landing& landing, Plan& plan, Target& target,
                   const FileStore& files);

}  // namespace skills
