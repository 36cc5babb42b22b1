#pragma once

#include <string>
#include <vector>

#include "client/model/conflict.hpp"
#include "client/model/plan.hpp"
#include "client/reconcile/target.hpp"

namespace skills {

/// Settles conflicts as the request says, or by asking. It remembers the answers, since plans are made again.
ConflictRule conflictRuleFor(Session& session, const Request& request);
/// Why a plugin is held back whose version stays, and only whose parts change.
HeldBackPlugin heldBackBySwitch(const Workspace& workspace, const PlannedPlugin& planned);
/// Why a plugin with these conflicts is held back.
HeldBackPlugin heldBackBy(const Workspace& workspace, const std::string& id,
                          std::vector<EditConflict> conflicts);

}  // namespace skills
