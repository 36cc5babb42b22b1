#pragma once

#include <vector>

#include "client/model/plan.hpp"
#include "client/reconcile/target.hpp"

namespace skills {

/// The files and settings entries that each agent gets of the plugins that change, and what becomes of edits.
Wanted layOut(Workspace& workspace, const Target& target, bool force);

/// Compares the target with the disk. Two plugins that want one place are a failure of the newcomer; with
/// `force` the owner gives that part up instead. Other failures and conflicts are noted in the target too.
Plan planTarget(Workspace& workspace, const Request& request, Target& target, const FileStore& files);

/// Gives every part one owner. With `force`, each owner stops listing what the newcomer takes, so that no
/// later `install` wants it back. Otherwise the newcomer fails. Returns whether all clashes are settled.
bool settleClashes(Workspace& workspace, const std::vector<Clash>& clashes, bool force, Target& target);

/// Whether the plan puts something of the plugin where an agent will load it.
bool arrives(const PlannedPlugin& planned);

}  // namespace skills
