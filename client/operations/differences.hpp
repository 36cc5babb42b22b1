#pragma once

#include <string>
#include <vector>

#include "client/operations/naming.hpp"

namespace skills {

struct SkillDifference {
  std::string family;
  /// The edited place, or for an upstream change the skill's folder.
  std::string label;
  FileTree before;
  FileTree after;
};

/// From each installed version to each edited copy of it.
std::vector<SkillDifference> findEdits(Workspace& workspace, const std::vector<Named>& selected);
/// From each installed version to the one that `update` would take.
std::vector<SkillDifference> findUpstreamChanges(Workspace& workspace, const std::vector<Named>& selected);

}  // namespace skills
