#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/model/installation.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/model/personal_switches.hpp"
#include "client/model/scope.hpp"

namespace skills {

/// By the plugin's id.
using SwitchesByPlugin = std::map<std::string, PersonalSwitches>;

/// The files that hold what `--local` did in a project. They lie in git's own folder, so every branch and
/// worktree has them, and no commit does. Any other scope has none.
class PersonalLayerFiles {
 public:
  explicit PersonalLayerFiles(const Scope& scope);

  std::vector<Path> paths() const;
  std::vector<LockedPlugin> readPlugins() const;
  SwitchesByPlugin readSwitches() const;
  std::vector<DocumentChange> documentsFor(std::vector<LockedPlugin> plugins,
                                           const SwitchesByPlugin& switches) const;

 private:
  Path root_;
  Path lockFile_;
  Path switchesFile_;
};

}  // namespace skills
