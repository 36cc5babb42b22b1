#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/error.hpp"
#include "support/files/file_tree.hpp"

namespace skills {

struct SourceEntry {
  enum class Kind { File, Folder, Link, Submodule };
  std::string name;
  Kind kind = Kind::File;
  /// A `Folder` that is another repository, which looking into it fetches. One that cannot be fetched at all
  /// is a `Submodule`.
  bool isRepository = false;
};

/// Files that fail a check of their digest or their safety. Unlike other faults, it fails their siblings too.
class UnsafeFiles : public Error {
 public:
  explicit UnsafeFiles(const Error& error) : Error(error) {}
};

/// A read-only view of a folder, a commit or an archive, whose files are only read when asked for.
/// It never follows a link: whoever reads it decides which links to trust.
class SourceTree {
 public:
  virtual ~SourceTree() = default;

  /// A folder's entries in byte order of their names; empty for anything but a folder. Every name is a valid
  /// `RelativePath`. The list lives as long as the tree.
  virtual const std::vector<SourceEntry>& list(const RelativePath& folder) = 0;
  /// A `File` entry. Asking again does not read again.
  virtual TreeFile read(const RelativePath& file) = 0;
  virtual std::string linkTarget(const RelativePath& link) = 0;
  /// Announces files and links that will be read, so that a remote tree can fetch them in one request.
  virtual void prefetch(const std::vector<RelativePath>& /*paths*/) {}
  /// What `list` had to leave out of a folder (a device, a name that is no valid path), as printable names.
  virtual std::vector<std::string> unlisted(const RelativePath& /*folder*/) { return {}; }

  /// Throws `UnsafeFiles` if an entry of this folder must not be installed.
  virtual void requireSafe(const RelativePath& /*folder*/) {}
  /// The tree as release 0.1 saw it, which its locks pin. Null if that is no different.
  virtual std::shared_ptr<SourceTree> asFirstRead() { return nullptr; }

  /// Null if nothing is there. The empty path is a folder.
  const SourceEntry* find(const RelativePath& path);
};

/// A folder on disk. An absolute link that stays inside `root` is reported as a relative one.
/// `spool` must outlive the tree.
std::shared_ptr<SourceTree> openFolderTree(const Path& root, Spool& spool);
/// Files that are already at hand, and links as path and target.
std::shared_ptr<SourceTree> openMemoryTree(FileTree files, std::map<RelativePath, std::string> links = {});

}  // namespace skills
