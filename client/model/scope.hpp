#pragma once

#include <string>

#include "support/files/path.hpp"

namespace skills {

/// Where a command installs. Each scope has records, a history and a lock of its own.
struct Scope {
  enum class Kind { Project, Global, Directory };

  Kind kind = Kind::Project;
  /// The project's root, the home folder or the `--dir` folder, with its links resolved.
  Path root;

  /// "project", "global" or "directory".
  std::string kindName() const { return isProject() ? "project" : isGlobal() ? "global" : "directory"; }
  bool isProject() const { return kind == Kind::Project; }
  bool isGlobal() const { return kind == Kind::Global; }
  /// What stored paths are relative to. Empty outside a project, where they are absolute.
  Path projectRoot() const { return isProject() ? root : Path(); }

  bool operator==(const Scope&) const = default;
};

}  // namespace skills
