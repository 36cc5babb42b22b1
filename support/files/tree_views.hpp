#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "support/files/source_tree.hpp"

namespace skills {

/// Shows another tree as it is, but for what a subclass overrides.
class TreeView : public SourceTree {
 public:
  explicit TreeView(std::shared_ptr<SourceTree> tree) : tree_(std::move(tree)) {}

  const std::vector<SourceEntry>& list(const RelativePath& folder) override { return tree_->list(folder); }
  TreeFile read(const RelativePath& file) override { return tree_->read(file); }
  std::string linkTarget(const RelativePath& link) override { return tree_->linkTarget(link); }
  void prefetch(const std::vector<RelativePath>& paths) override { tree_->prefetch(paths); }
  std::vector<std::string> unlisted(const RelativePath& folder) override { return tree_->unlisted(folder); }

  void requireSafe(const RelativePath& folder) override { tree_->requireSafe(folder); }

 protected:
  SourceTree& viewed() const { return *tree_; }

 private:
  std::shared_ptr<SourceTree> tree_;
};

/// `tree` without the files of `before`, and with those of `after`.
std::shared_ptr<SourceTree> withFilesReplaced(std::shared_ptr<SourceTree> tree, FileTree before,
                                              FileTree after);

using FileConversion = std::function<TreeFile(const RelativePath&, TreeFile)>;
std::shared_ptr<SourceTree> withFilesConverted(std::shared_ptr<SourceTree> tree, FileConversion convert);

}  // namespace skills
