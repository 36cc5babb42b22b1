#pragma once

#include <string>
#include <vector>

#include "client/model/locked_plugin.hpp"
#include "client/model/selection.hpp"
#include "client/workspace/workspace.hpp"

/// Whether a scope's manifest and lock say the same.
namespace skills {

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
