#pragma once

#include <string>
#include <vector>

#include "client/reconcile/target.hpp"
#include "client/workspace/session.hpp"
#include "client/workspace/workspace.hpp"

namespace skills {

struct Reconciled {
  Plan plan;
  /// Empty after a dry run.
  Applied applied;
  /// The ids of the plugins that the request was about, in its order.
  std::vector<std::string> selected;
};

/// The one way to change what a scope has installed: resolve, fetch, render, plan, review, admit, apply.
Reconciled reconcile(Workspace& workspace, const Request& request);

/// Only the first three of those stages, to see what a request would bring. Throws the first failure.
Target rehearse(Workspace& workspace, const Request& request, FileStore& files);

/// Reverses the scope's last transaction. Its plan comes from the journal, and is admitted like any other.
Reconciled undo(Session& session, const Scope& scope);

}  // namespace skills
