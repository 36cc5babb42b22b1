#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/model/scope.hpp"
#include "support/files/file_lock.hpp"
#include "support/process/environment.hpp"
#include "support/reporter.hpp"

namespace skills {

/// The folders of a git checkout. Worktrees share the common one.
struct GitFolders {
  Path top;
  Path own;
  Path common;

  /// Holds what is ours of one clone. No commit can reach it.
  Path ours() const { return common / "skills"; }
  Path excludeFile() const { return common / "info" / "exclude"; }
};

/// Reads the `.git` around a folder, and runs no git. Empty outside a repository.
std::optional<GitFolders> gitFoldersOf(const Path& folder);
/// Empty for any scope but a project.
std::optional<GitFolders> gitFoldersOf(const Scope& scope);

/// What a command locks to change the files that a repository's worktrees share. Empty if it has only one.
Path sharedLockFileOf(const Scope& scope, const Environment& environment);
/// Waits for that lock. Take it after the scope's own.
std::optional<FileLock> lockSharedFiles(const Scope& scope, const Environment& environment,
                                        Reporter& reporter);

/// Some lines of ours in an ignore file, between two comments.
struct IgnoreBlock {
  std::string purpose;
  /// Tells several blocks of one purpose apart.
  std::string owner;

  std::string opening() const;
  /// Absent if `text` has no such block.
  std::optional<std::vector<std::string>> linesIn(const std::string& text) const;
  /// With no lines, the block goes.
  std::string write(std::string text, const std::vector<std::string>& lines) const;
};

/// The line that names exactly `path`, for an ignore file in `folder`.
std::string ignorePatternOf(const Path& path, const Path& folder);
Path pathOfIgnorePattern(const std::string& pattern, const Path& folder);

}  // namespace skills
