#pragma once

#include <string>
#include <vector>

#include "client/reconcile/target.hpp"

namespace skills {

/// A sentence for each agent whose list of skills has no room for what the plan reads anew.
std::vector<std::string> describeCrowding(const Workspace& workspace, const Plan& plan, const Target& target);

}  // namespace skills
