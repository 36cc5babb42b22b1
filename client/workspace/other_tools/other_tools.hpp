#pragma once

#include <string>
#include <vector>

#include "client/model/installation.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/model/scope.hpp"
#include "client/workspace/workspace.hpp"
#include "support/error.hpp"
#include "support/process/environment.hpp"
#include "support/reporter.hpp"

namespace skills {

/// Reading what other installers put in a scope, and keeping their locks right.

/// What `npx skills` and `gh skill` have put in `scope`, less the folders that `ours` names. In order of id.
///
/// A plugin may share its id with one of `ours`: it then holds further skills from that source. It has no
/// commit and no digests. Its owner is `OtherTool`, or `Sync` for what the peer's `sync` installed. Each
/// skill has the agents whose folders hold it; one of skills-lock.json that no folder holds has the agent
/// "universal", so that it can be restored. `path` is empty where the peer does not record it (a local
/// folder, a well-known index): find such a skill by its `name`. A damaged lock is a warning.
std::vector<LockedPlugin> otherToolsPlugins(const Scope& scope, const Environment& environment,
                                            const std::vector<LockedPlugin>& ours, Reporter& reporter);

/// The id of the skills that another tool installed from the source of our plugin `id`. They join that plugin
/// when it is next read from its source.
inline std::string otherToolsIdOf(const std::string& id) {
  return id + " (other tool)";
}

/// Has the installer assume that another tool's plugin is ours, so that a plan can change it. `wanted` is
/// what its source's plugin is to be, and may be null.
void claimPlugin(Workspace& workspace, const LockedPlugin& plugin, const LockedPlugin* wanted,
                 const FileStore& files);

/// Why the lock of `npx skills` in `scope` cannot be read, if it cannot.
std::vector<Error> faultsOfPeerLock(const Scope& scope, const Environment& environment);

/// Keeps that lock right when the scope's plugins, other tools' included, go from `before` to `after`.
/// Only the entries of skills that changed are touched. A lock that is damaged or of a newer version gets a
/// warning and stays as it is.
std::vector<DocumentChange> peerLockChanges(const Scope& scope, const Environment& environment,
                                            const std::vector<LockedPlugin>& before,
                                            const std::vector<const LockedPlugin*>& after,
                                            Reporter& reporter);

}  // namespace skills
