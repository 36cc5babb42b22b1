#pragma once

#include <string>
#include <vector>

#include "client/operations/change.hpp"

namespace skills {

/// Those of `families` that need the family `id` directly.
std::vector<const Family*> dependantsOf(const std::vector<const Family*>& families, const std::string& id);
std::vector<std::string> runtimesOfDependants(const Change& change, const std::string& id);

/// Drops each dependency that nothing asked for still leads to, and gives the others their dependants'
/// runtimes.
void followDependants(Change& change);

/// Installs all of the family for `added` too, and no longer for `removed`. What is left with no runtime
/// goes.
void changeRuntimes(Family& family, const std::vector<std::string>& added,
                    const std::vector<std::string>& removed);
/// Makes `runtimes` the family's, by way of `changeRuntimes`.
void setRuntimes(Family& family, const std::vector<std::string>& runtimes);

}  // namespace skills
