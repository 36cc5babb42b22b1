#pragma once

#include <set>
#include <string>
#include <vector>

#include "client/installer/layout.hpp"
#include "client/installer/plan.hpp"

namespace skills {

/// Gives each path and each settings key of `wanted` one owner. A clash that involves a family of `requested`
/// is a `Refused` error; with `force` the requested family wins, and the other loses that place in `wanted`.
std::vector<OwnershipMove> settleOwnership(const ScopeContext& context, Records& wanted,
                                           const std::set<std::string>& requested, bool force);

}  // namespace skills
