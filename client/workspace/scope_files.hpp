#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/model/scope.hpp"
#include "support/files/files.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// Where a scope's manifest, lock and patches lie, and how they spell the paths of this machine.
class ScopeFiles {
 public:
  /// For a scope that has none.
  ScopeFiles() = default;
  explicit ScopeFiles(const Path& projectRoot)
      : folder_(projectRoot), projectRoot_(projectRoot), root_(projectRoot) {}
  /// `recordedIds` settle what "~" stands for where the home folder is reached through a link.
  ScopeFiles(const Scope& scope, const Environment& environment, std::vector<std::string> recordedIds);

  bool exist() const { return !folder_.empty(); }
  bool areGlobal() const { return !homes_.empty(); }
  /// The project's root, or the config folder.
  const Path& folder() const { return folder_; }
  /// What paths are relative to. Empty outside a project.
  const Path& projectRoot() const { return projectRoot_; }
  /// Those of the projects around this scope, nearest first. It inherits their policies and marketplaces.
  std::vector<ScopeFiles> enclosing() const;
  /// A file's name for a message.
  std::string shown(std::string_view name) const;

  /// For the global scope, these turn the home folder in a source's text into "~", and back.
  std::string withoutHome(const std::string& source) const;
  std::string withHome(const std::string& source) const;

 private:
  Path folder_;
  Path projectRoot_;
  Path root_;          ///< Of a project or a `--dir` scope.
  std::string wayUp_;  ///< Such as "../", for an enclosing project.
  /// As the environment names it, and with its links resolved.
  std::vector<std::string> homes_;
  std::vector<std::string> recordedIds_;
};

/// The projects in the folders below the working folder, in order of their paths. Git must not ignore them.
std::vector<Scope> projectsBelow(const Environment& environment);

}  // namespace skills
