#pragma once

#include <vector>

#include "client/model/installation.hpp"
#include "client/model/plan.hpp"
#include "client/reconcile/resolve/resolve.hpp"
#include "client/reconcile/target.hpp"

namespace skills {

/// Reads the resolved releases into the target.
void fetchReleases(Workspace& workspace, std::vector<ResolvedPlugin> plugins, Target& target,
                   FileStore& files);
/// Reads from its release the plugin that the selection and the installed version add up to, and puts it in
/// the target, rendered.
void readIntoTarget(Workspace& workspace, const ResolvedPlugin& resolved, Target& target, FileStore& files);
/// Fetches the versions that a plan lacks to tell edits by. Wanted files that rendering has not brought are
/// an `Unverified` error.
void fetchMissing(Workspace& workspace, const Plan& plan, Target& target, FileStore& files);

}  // namespace skills
