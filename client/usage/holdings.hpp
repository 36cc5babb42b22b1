#pragma once

#include <list>
#include <map>

#include "client/agents/loading.hpp"
#include "client/workspace/naming.hpp"

namespace skills {

/// Tells which part of which installed plugin an agent's entry is.
class Holdings {
 public:
  /// Opens each of the scopes for reading, which leaves the session pointing at the first.
  Holdings(Session& session, const std::vector<Scope>& scopes);

  /// In the order of the scopes.
  const std::list<Workspace>& workspaces() const { return workspaces_; }
  /// With no plugin if no record names it.
  Named holderOf(const SeenSkill& entry) const;

 private:
  void add(const Workspace& workspace, const LockedPlugin& plugin);

  std::list<Workspace> workspaces_;
  /// By the path of a skill's folder or of a file. Inside a plugin's folder, by that and the entry's label.
  std::map<std::string, Named> byPlace_;
};

}  // namespace skills
