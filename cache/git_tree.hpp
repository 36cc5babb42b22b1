#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "cache/git_mirror.hpp"
#include "support/files/source_tree.hpp"

namespace skills {

/// One commit of a mirror. Files are read, and fetched if need be, in batches, since each batch costs a
/// process and perhaps a request.
class GitTree : public SourceTree {
 public:
  struct Leaf {
    std::string id;
    bool executable = false;
    bool isLink = false;
  };

  /// Fetches the commit if the mirror lacks it. `spool` must outlive the tree.
  GitTree(std::shared_ptr<GitMirror> mirror, std::string commit, Spool& spool);

  /// Every file and link.
  const std::map<RelativePath, Leaf>& leaves() const { return leaves_; }
  /// The commit of each submodule.
  const std::map<RelativePath, std::string>& submodules() const { return submodules_; }
  /// What .gitmodules sets, by keys such as "submodule.NAME.url".
  std::map<std::string, std::string> submoduleSettings();
  /// Adds paths that will probably be read to the next batch, if there is one.
  void anticipate(const std::vector<RelativePath>& paths);
  /// Reads those of them that the mirror holds, and returns the ids of the others.
  std::vector<std::string> readAnticipated();

  const std::vector<SourceEntry>& list(const RelativePath& folder) override;
  TreeFile read(const RelativePath& file) override;
  std::string linkTarget(const RelativePath& link) override;
  void prefetch(const std::vector<RelativePath>& paths) override;
  std::vector<std::string> unlisted(const RelativePath& folder) override;

 private:
  struct Folder {
    std::vector<SourceEntry> entries;
    std::vector<std::string> unlisted;
  };

  void readListing();
  void addEntry(std::string_view record);
  std::set<std::string> unreadIds(const std::vector<RelativePath>& paths) const;
  /// Reads those of `ids` that the mirror holds, and returns the others.
  std::vector<std::string> readPresent(const std::vector<std::string>& ids);
  void load(const std::set<std::string>& needed);

  std::shared_ptr<GitMirror> mirror_;
  std::string commit_;
  Spool& spool_;
  std::map<RelativePath, Folder> folders_;
  std::map<RelativePath, Leaf> leaves_;
  std::map<RelativePath, std::string> submodules_;
  std::unordered_map<std::string, Blob> blobs_;
  /// The sizes of blobs that are past the limit, which are not kept.
  std::unordered_map<std::string, std::uint64_t> oversized_;
  std::set<std::string> anticipated_;
};

}  // namespace skills
