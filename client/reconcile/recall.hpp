#pragma once

#include <functional>
#include <string>
#include <vector>

#include "client/reconcile/reconcile.hpp"

namespace skills {

/// Getting revoked releases out of every agent's reach.

/// The versions that the disk holds, or would, also of the plugins that the lock has dropped.
std::vector<const LockedPlugin*> pluginsOnDisk(const Workspace& workspace);
std::vector<Source> signedSourcesOf(const Workspace& workspace);
/// Whether any of its files or entries is there.
bool isWithinReach(Workspace& workspace, const LockedPlugin& plugin);
/// What this machine has seen counts whether or not the registry is asked, or answers.
RevocationStatus revocationStatusOf(Session& session, const LockedPlugin& plugin, bool asks);
/// It asks nobody.
bool knowsOfRevoked(const Workspace& workspace);

struct RecallOptions {
  bool asksRegistries = false;
  /// Whether the lock may move to a version that is not revoked.
  bool mayMove = false;
  bool refusesNewAccess = false;
  std::function<void(const Reconciled&)> onApplied;
  /// Gets the ids of the plugins whose registries did not answer. May be null.
  std::vector<std::string>* unanswered = nullptr;
};

/// Moves each revoked plugin to a safe version where it may and can, and removes the files of the others. The
/// lock goes on listing those. Edits go to backups. The scope must not be open. Returns a sentence on each
/// plugin.
std::vector<std::string> recall(Session& session, const Scope& scope, const RecallOptions& options);

}  // namespace skills
