#pragma once

#include <vector>

#include "client/operations/change.hpp"

namespace skills {

/// The manifest, the lock and the locks of `npx skills` as they must read once the scope holds `outcome`.
std::vector<DocumentChange> documentsFor(const Change& change, const std::vector<Family>& outcome);

}  // namespace skills
