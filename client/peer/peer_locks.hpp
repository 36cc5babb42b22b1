#pragma once

#include <vector>

#include "client/agents/scopes.hpp"
#include "client/installer/request.hpp"
#include "client/project/family.hpp"
#include "support/reporter.hpp"

namespace skills {

/// Whether `scope` has a lock of `npx skills`, and so whether skills need their `peerHash`. We never make
/// one.
bool keepsPeerLock(const Scope& scope, const Environment& environment);

/// Keeps that lock right when the scope's families, other tools' included, go from `before` to `after`.
/// Only the entries of skills that changed are touched. A lock that is damaged or of a newer version gets a
/// warning and stays as it is.
std::vector<DocumentChange> peerLockChanges(const Scope& scope, const Environment& environment,
                                            const std::vector<Family>& before,
                                            const std::vector<Family>& after, Reporter& reporter);

}  // namespace skills
