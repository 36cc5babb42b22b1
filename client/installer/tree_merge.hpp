#pragma once

#include <vector>

#include "client/installer/plan.hpp"
#include "support/files/file_tree.hpp"

namespace skills {

struct TreeMerge {
  /// Only meaningful without conflicts.
  FileTree files;
  std::vector<EditConflict> conflicts;
};

/// Carries what `local` changed in `base` over to `upstream`, whose line endings win. Conflicts are named as
/// paths below `localFolder`.
TreeMerge mergeTrees(const FileTree& base, const FileTree& local, const FileTree& upstream,
                     const fs::path& localFolder);

/// Whether `path` cannot be added to `files`: it is there, a folder there, or below a file there.
bool collidesWith(const FileTree& files, std::string_view path);

}  // namespace skills
