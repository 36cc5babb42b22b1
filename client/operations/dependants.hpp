#pragma once

#include <string>
#include <vector>

#include "client/operations/change.hpp"

namespace skills {

/// Those of `families` that need the family `id` directly.
std::vector<const Family*> dependantsOf(const std::vector<const Family*>& families, const std::string& id);
std::vector<std::string> agentsOfDependants(const Change& change, const std::string& id);

/// Drops each dependency that nothing asked for still leads to, and gives the others their dependants'
/// agents.
void followDependants(Change& change);

/// Installs all of the family for `added` too, and no longer for `removed`. What is left with no agent
/// goes.
void changeAgents(Family& family, const std::vector<std::string>& added,
                  const std::vector<std::string>& removed);
/// Makes `agents` the family's, by way of `changeAgents`.
void setAgents(Family& family, const std::vector<std::string>& agents);

}  // namespace skills
