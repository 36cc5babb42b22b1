#pragma once

#include <vector>

#include "client/audit/audit.hpp"
#include "client/model/consent.hpp"
#include "client/model/installation.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/model/plan.hpp"
#include "client/workspace/workspace.hpp"

namespace skills {

/// Fills in the review of each plugin of the plan.
void reviewPlan(Workspace& workspace, Plan& plan, const Consent& consent, FileStore& files);

/// What the risk scan finds in `plugin` and not in `before`, which may be null.
std::vector<Finding> newRisks(const LockedPlugin& plugin, const LockedPlugin* before,
                              const FileLookup& lookUp);

}  // namespace skills
