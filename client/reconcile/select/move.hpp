#pragma once

#include <string>
#include <vector>

#include "client/agents/host_plugins.hpp"
#include "client/reconcile/target.hpp"

/// What it takes to have the plugins of Claude Code's `/plugin` as ours.
namespace skills {

/// The command that moves this one.
std::string moveCommandFor(const HostInstall& install);

/// Asks for those of `installs` that belong to the workspace's scope, each whole and on or off as it is
/// there, and for the options and switches that this scope's settings hold of any. It agrees to nothing that
/// runs.
Request selectMove(const Workspace& workspace, const std::vector<HostInstall>& installs,
                   const std::vector<std::string>& agents);

/// Gives our copy what the plugin has stored, which uninstalling it deletes.
void copyStoredData(const HostInstall& install, const Environment& environment);

}  // namespace skills
