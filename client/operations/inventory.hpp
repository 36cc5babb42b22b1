#pragma once

#include <string>
#include <vector>

#include "client/operations/workspace.hpp"

namespace skills {

/// One skill of a scope, whoever put it there.
struct InventoryRow {
  std::string name;
  /// Both null for a skill that no record names.
  const Family* family = nullptr;
  const FamilySkill* skill = nullptr;
  std::vector<std::string> agents;
  /// The skill's folder in each of its destinations.
  std::vector<fs::path> places;
};

/// The workspace's skills family by family, then the others in its agents' folders. Reads no file of ours.
std::vector<InventoryRow> takeInventory(const Workspace& workspace);

}  // namespace skills
