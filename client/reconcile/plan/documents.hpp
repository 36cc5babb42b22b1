#pragma once

#include <vector>

#include "client/model/installation.hpp"
#include "client/reconcile/target.hpp"

namespace skills {

/// The manifest, the lock, the patches and the locks of `npx skills` as they must read once the scope holds
/// the target.
std::vector<DocumentChange> documentsFor(const Workspace& workspace, const Target& target, bool isPersonal);

/// The manifest's profiles, without what the target takes away.
ProfileLists profilesAfter(const Workspace& workspace, const Target& target);

}  // namespace skills
