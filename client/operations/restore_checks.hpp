#pragma once

#include "client/operations/commit.hpp"

namespace skills {

/// Throws unless what a proposal takes from a lock or from the records may be installed today: policy allows
/// it, its registry signed that digest, and it is not revoked. Asks a registry only about a family that has
/// something to write; one that cannot be asked is a warning, unless policy demands the check.
void checkRestores(Change& change, const Proposal& proposal);
/// The part of that which asks the registry of one signed family.
void checkWithRegistry(Change& change, const Family& family);

}  // namespace skills
