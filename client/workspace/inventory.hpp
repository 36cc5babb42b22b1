#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/model/locked_plugin.hpp"
#include "client/workspace/workspace.hpp"

namespace skills {

/// One skill of a scope, whoever put it there.
struct InventoryRow {
  std::string name;
  /// Both null for a skill that no record names.
  const LockedPlugin* plugin = nullptr;
  const Part* skill = nullptr;
  std::vector<std::string> agents;
  /// The skill's folder in each of its destinations.
  std::vector<Path> places;
};

/// The skill's folder within its intact plugin, if an agent has it there.
std::optional<Path> placeInsidePlugin(const Workspace& workspace, const LockedPlugin& plugin,
                                      const Part& skill);

/// The workspace's skills plugin by plugin, then the others in its agents' folders. Reads no file of ours.
std::vector<InventoryRow> takeInventory(const Workspace& workspace);

}  // namespace skills
