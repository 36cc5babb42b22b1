#pragma once

#include <optional>
#include <string>

#include "support/files/files.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// Where a command installs. Each scope has records, a history and a lock of its own.
struct Scope {
  enum class Kind { Project, Global, Directory };

  Kind kind = Kind::Project;
  /// The project's root, the home folder or the `--dir` folder. The functions below resolve its links.
  fs::path root;

  /// "project", "global" or "directory".
  std::string kindName() const;
  bool operator==(const Scope&) const = default;
};

/// The nearest folder, from the working folder up to the git root, that holds a manifest or a lock of
/// `npx skills`; else the git root. Empty outside git.
std::optional<Scope> findProjectScope(const Environment& environment);
/// Throws a `Usage` error outside git.
Scope requireProjectScope(const Environment& environment);
Scope globalScope(const Environment& environment);
Scope directoryScope(const Environment& environment, const fs::path& folder);

}  // namespace skills
