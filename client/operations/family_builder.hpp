#pragma once

#include "client/operations/change.hpp"
#include "client/operations/wish.hpp"

namespace skills {

/// Reads from `package` the family that `wish` and the installed version add up to, and puts it in the change
/// with its files. Returns its id.
std::string putFamily(Change& change, const Package& package, const Wish& wish);

/// What `package` depends on, each with its marketplace. A source that is in no marketplace can only depend
/// on what the known ones offer: anything else is left out with a warning.
std::vector<Dependency> dependenciesOf(Session& session, const Package& package);

}  // namespace skills
