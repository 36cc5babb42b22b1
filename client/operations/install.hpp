#pragma once

#include <string>
#include <vector>

#include "client/operations/commit.hpp"

namespace skills {

/// Wants of a project what its lock says, and resolves only what the manifest changed. A frozen change throws
/// `Refused` instead. `approvedServers` may be written; for the other servers the user is asked, or warned.
void installProject(Change& change, const std::vector<std::string>& approvedServers);

}  // namespace skills
