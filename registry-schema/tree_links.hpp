#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"
#include "support/files/source_tree.hpp"
#include "support/files/unread_file.hpp"

namespace skills {

/// Where a path of a tree leads once every link on the way is followed.
struct ResolvedPath {
  enum class Outcome { File, Folder, Submodule, Missing, Outside, Loop };
  Outcome outcome = Outcome::Missing;
  RelativePath path;  ///< Free of links. Only for the first three outcomes.

  bool isFile() const { return outcome == Outcome::File; }
  bool isFolder() const { return outcome == Outcome::Folder; }
};

ResolvedPath resolveLinks(SourceTree& tree, const RelativePath& path);
/// Whether looking into `path` would fetch another repository. Asking does not.
bool liesInSubmodule(SourceTree& tree, const RelativePath& path);

/// The first of `places` below `folder` that leads to a file, free of links.
std::optional<RelativePath> findFirstFile(SourceTree& tree, const RelativePath& folder,
                                          const std::vector<std::string_view>& places);
/// A manifest's bytes, within the limit on their size.
std::string readManifestBytes(SourceTree& tree, const RelativePath& file);

/// Throws `UnreadFile` if the disk or the network fails.
Blob readSourceFile(SourceTree& tree, const RelativePath& file);
/// For a handler that skips what is faulty: throws the error again if it is an `UnreadFile`.
void rethrowIfUnread(const Error& error);

}  // namespace skills
