#include <fmt/format.h>

#include <map>

#include "client/sources/provider.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

class FolderProvider : public Provider {
 public:
  explicit FolderProvider(SourceContext& context) : context_(context) {}

  std::vector<Release> releases(const Source& source) override {
    const Path folder = source.location;
    if (!treeOf(folder)) {
      throw missing(folder);
    }
    Release release{.source = source, .name = printableLine(folder.fileName()), .trust = Trust::Local};
    release.source.kind = &folderKind;
    return {release};
  }

  Package open(const Release& release) override {
    const Path folder = release.source.location;
    return {.release = release, .tree = treeOf(folder), .folder = folder};
  }

 private:
  std::shared_ptr<SourceTree> treeOf(const Path& folder) {
    std::shared_ptr<SourceTree>& tree = trees_[folder];
    if (!tree && context_.options.openFolder) {
      tree = context_.options.openFolder(folder);
    } else if (!tree && statusOfTarget(folder).kind == FileKind::Folder) {
      tree = openFolderTree(folder, context_.spool);
    }
    return tree;
  }

  Error missing(const Path& path) const {
    std::vector<std::string> siblings;
    if (statusOfTarget(path.parent()).kind == FileKind::Folder) {
      for (const FolderEntry& entry : listFolder(path.parent())) {
        siblings.push_back(entry.name);
      }
    }
    return {ExitCode::Refused,
            fmt::format("there is no folder or file {}", context_.environment.display(path)),
            didYouMean(path.fileName(), siblings) + "check the path"};
  }

  SourceContext& context_;
  std::map<Path, std::shared_ptr<SourceTree>> trees_;
};

}  // namespace

const SourceKind folderKind{.name = "folder", .local = true, .linkable = true};

std::unique_ptr<Provider> makeFolderProvider(SourceContext& context) {
  return std::make_unique<FolderProvider>(context);
}

}  // namespace skills
