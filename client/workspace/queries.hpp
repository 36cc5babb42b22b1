#pragma once

#include <string>
#include <vector>

#include "client/workspace/workspace.hpp"

namespace skills {

/// What commands ask about an open scope.

/// What a name on a command line refers to.
struct Named {
  const LockedPlugin* plugin = nullptr;
  /// Null if the whole plugin was named.
  const Part* part = nullptr;
};

/// An id, a plugin's name or a source names whole plugins, and wins over a skill of that name. Empty if
/// nothing matches. Throws `Refused` if two plugins have that name.
std::vector<Named> lookUp(const Workspace& workspace, const std::string& name);

/// As `lookUp` for each of `names`, and the skills of `skills` even where a plugin has that name. Throws
/// `notInstalled` for one that matches nothing.
std::vector<Named> requireNamed(const Workspace& workspace, const std::vector<std::string>& names,
                                const std::vector<std::string>& skills = {});

std::vector<Named> allPlugins(const Workspace& workspace);

/// A `Refused` error that suggests the nearest name.
Error notInstalled(const Workspace& workspace, const std::string& name);
/// "this project", "the global scope", or the `--dir` folder.
std::string describeScope(const Workspace& workspace);
/// What a suggested command needs in order to mean this scope: "", " -g" or " --dir DIR".
std::string scopeFlag(const Workspace& workspace);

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

/// The locked plugin that `entry` is about, or null.
const LockedPlugin* lockedPluginFor(const Workspace& workspace, const Selection& entry);
/// The agents that `entry` asks for. Empty if the manifest leaves them open.
std::vector<std::string> agentsOf(const Workspace& workspace, const Selection& entry);
/// The agents of a project: those at the top of its manifest, or else those of all that it asks for.
std::vector<std::string> projectAgents(const Workspace& workspace);
/// What `entry` asks for and `plugin` is not, or "" if they agree.
std::string differenceBetween(const Workspace& workspace, const Selection& entry, const LockedPlugin& plugin);
/// One sentence for each disagreement. Empty in a scope that has neither file.
std::vector<std::string> findDisagreements(const Workspace& workspace);

}  // namespace skills
