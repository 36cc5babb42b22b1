#pragma once

#include <vector>

#include "client/agents/scopes.hpp"
#include "client/project/family.hpp"
#include "support/reporter.hpp"

namespace skills {

/// What `npx skills` and `gh skill` have put in `scope`, less the folders that `ours` names. In order of id.
///
/// A family may share its id with one of `ours`: it then holds further skills from that source. It has no
/// commit and no digests. Its keeper is `OtherTool`, or `Sync` for what the peer's `sync` installed. Each
/// skill has the agents whose folders hold it; one of skills-lock.json that no folder holds has the agent
/// "universal", so that it can be restored. `path` is empty where the peer does not record it (a local
/// folder, a well-known index): find such a skill by its `name`. A damaged lock is a warning.
std::vector<Family> otherToolsFamilies(const Scope& scope, const Environment& environment,
                                       const std::vector<Family>& ours, Reporter& reporter);

}  // namespace skills
