#pragma once

#include <string>
#include <vector>

#include "client/model/plan.hpp"

namespace skills {

/// Sentences that say what each agent gets of the plugin, and name all that it does not get. Agents that fare
/// alike share theirs. Plain skills need none.
std::vector<std::string> describeShares(const PlannedPlugin& planned, const LockedPlugin& plugin);

/// One line on the parts that come, change and go, and on who gets them. Empty if none does.
std::string summarise(const PlannedPlugin& planned);
/// One line on what agents do not get, without the reasons. Empty if they get all.
std::string summariseLacks(const PlannedPlugin& planned);

}  // namespace skills
