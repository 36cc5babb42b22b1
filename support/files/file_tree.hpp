#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "support/files/blob.hpp"
#include "support/files/relative_path.hpp"

namespace skills {

struct TreeFile {
  Blob content;
  bool executable = false;

  bool operator==(const TreeFile& other) const {
    return executable == other.executable && content.digest() == other.content.digest();
  }
};

/// An unpacked folder: regular files only, in byte order of their paths.
using FileTree = std::map<RelativePath, TreeFile>;

/// Builds a tree digest from files given in byte order of their paths. Version 1 is the SHA-256 of
/// "skills-tree-1\n" and then, for each file, its path, a NUL, 'x' or '-', and its 32-byte content digest.
class TreeHasher {
 public:
  TreeHasher();
  void add(const RelativePath& path, bool executable, const Digest& content);
  Digest finish();

 private:
  Hasher hasher_;
};

Digest treeDigest(const FileTree& files);
std::uint64_t treeSize(const FileTree& files);
/// For threads to share out by index.
std::vector<const FileTree::value_type*> entriesOf(const FileTree& files);
/// Null if there is no such file.
const TreeFile* findFile(const FileTree& files, std::string_view path);
/// The files below `folder`, with paths relative to it.
FileTree subtree(const FileTree& files, const RelativePath& folder);
/// Throws if this platform cannot hold one of the names in `folder`, or would take two of them for one.
void requireStorableNames(const FileTree& files, const Path& folder);
/// Writes the files into `folder`, which is created and must not hold any of them yet. Does not sync.
void writeTree(const FileTree& files, const Path& folder);

}  // namespace skills
