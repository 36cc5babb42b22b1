#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"
#include "support/files/source_tree.hpp"

namespace skills {

/// What a file manager or an editor leaves beside real files.
bool isStrayFile(std::string_view name);

struct CollectedFolder {
  FileTree files;  ///< As in the source: see `mendSkill`.
  /// Links that were left out, submodules, Git LFS pointers. Each names its path in the source.
  std::vector<std::string> warnings;
  /// A limit was passed or a file could not be read, and `files` is empty.
  std::optional<Error> failure;
};

/// Reads each of `folders` whole, with one fetch for all. `.git`, `__pycache__` and `__pypackages__` are left
/// out. A link that stays inside the tree is copied as its target; any other is left out with a warning.
std::vector<CollectedFolder> collectFolders(SourceTree& tree, const std::vector<RelativePath>& folders);
/// One folder; throws its `failure`.
CollectedFolder collectFolder(SourceTree& tree, const RelativePath& folder);

}  // namespace skills
