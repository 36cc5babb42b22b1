#pragma once

#include <string>
#include <vector>

#include "client/model/plan.hpp"

namespace skills {

/// Sentences that say what each agent gets of the plugin, and name all that it does not get. Agents that fare
/// alike share theirs. Plain skills need none.
std::vector<std::string> describeShares(const PlannedPlugin& planned, const LockedPlugin& plugin);

}  // namespace skills
