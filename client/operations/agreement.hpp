#pragma once

#include <string>
#include <vector>

#include "client/operations/workspace.hpp"

/// Whether a project's lock still says what its manifest asks for.
namespace skills {

/// The locked family that `entry` is about, or null.
const Family* familyFor(const Workspace& workspace, const ManifestEntry& entry);
/// The agents that `entry` asks for. Empty if the manifest leaves them open.
std::vector<std::string> agentsOf(const Workspace& workspace, const ManifestEntry& entry);
/// What `entry` asks for and `family` is not, or "" if they agree.
std::string differenceBetween(const Workspace& workspace, const ManifestEntry& entry, const Family& family);
/// One sentence for each disagreement. Empty outside a project.
std::vector<std::string> findDisagreements(const Workspace& workspace);

}  // namespace skills
