#pragma once

#include <set>

#include "client/model/consent.hpp"
#include "client/model/installation.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/model/plan.hpp"
#include "client/parts/render.hpp"
#include "client/reconcile/target.hpp"

/// When a plugin that is not read anew is rendered again. Most commands need not: its outputs are known.
namespace skills {

/// Renders a plugin of the target from its files, which `target.published` must hold.
Rendering renderInTarget(Workspace& workspace, LockedPlugin& plugin, Target& target, FileStore& files);

/// A part of which `missing` names files that `files` do not hold, or null.
const Part* findLackingPart(const LockedPlugin& plugin, const std::set<Digest>& missing,
                            const FileStore& files);

/// Renders, from their pinned releases, the plugins whose outputs no longer fit their choices, and those of
/// which a lock's notes cannot tell enough: what they run, or whether their files are the signed ones.
void renderForChoices(Workspace& workspace, const Agreement& agreement, Target& target, FileStore& files);
/// Renders those whose outputs do not fit `target.consent`.
void renderForConsent(Workspace& workspace, Target& target, FileStore& files);
/// Renders those of which the plan would write what only a lock has noted, or files that it lacks. Returns
/// whether there were any.
bool renderForPlan(Workspace& workspace, const Plan& plan, Target& target, FileStore& files);
/// Renders anew those in which the review found something that runs unasked. Returns whether there were any.
bool renderForReview(Workspace& workspace, const Plan& plan, Target& target, FileStore& files);

}  // namespace skills
