#include "support/files/tree_views.hpp"

#include <algorithm>
#include <map>

#include "support/collections.hpp"

namespace skills {
namespace {

class ReplacingView : public TreeView {
 public:
  ReplacingView(std::shared_ptr<SourceTree> tree, FileTree before, FileTree after)
      : TreeView(std::move(tree)), before_(std::move(before)), after_(std::move(after)) {}

  const std::vector<SourceEntry>& list(const RelativePath& folder) override {
    if (!listings_.contains(folder)) {
      const std::vector<SourceEntry>& added = added_->list(folder);
      std::vector<SourceEntry> entries = filtered(viewed().list(folder), [&](const SourceEntry& entry) {
        return !before_.contains(folder / entry.name) && findNamed(added, entry.name) == nullptr;
      });
      append(entries, added);
      std::ranges::sort(entries, {}, &SourceEntry::name);
      listings_.emplace(folder, std::move(entries));
    }
    return listings_.at(folder);
  }

  TreeFile read(const RelativePath& file) override {
    return after_.contains(file) ? after_.at(file) : viewed().read(file);
  }

  void prefetch(const std::vector<RelativePath>& paths) override {
    viewed().prefetch(filtered(paths, [&](const RelativePath& path) { return !after_.contains(path); }));
  }

 private:
  FileTree before_;
  FileTree after_;
  std::shared_ptr<SourceTree> added_ = openMemoryTree(after_);
  std::map<RelativePath, std::vector<SourceEntry>> listings_;
};

class ConvertingView : public TreeView {
 public:
  ConvertingView(std::shared_ptr<SourceTree> tree, FileConversion convert)
      : TreeView(std::move(tree)), convert_(std::move(convert)) {}

  TreeFile read(const RelativePath& file) override { return convert_(file, viewed().read(file)); }

 private:
  FileConversion convert_;
};

}  // namespace

std::shared_ptr<SourceTree> withFilesReplaced(std::shared_ptr<SourceTree> tree, FileTree before,
                                              FileTree after) {
  return std::make_shared<ReplacingView>(std::move(tree), std::move(before), std::move(after));
}

std::shared_ptr<SourceTree> withFilesConverted(std::shared_ptr<SourceTree> tree, FileConversion convert) {
  return std::make_shared<ConvertingView>(std::move(tree), std::move(convert));
}

}  // namespace skills
