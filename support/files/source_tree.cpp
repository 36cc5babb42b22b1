#include "support/files/source_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/error.hpp"
#include "support/files/unread_file.hpp"
#include "support/limits.hpp"
#include "support/process/environment.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using Kind = SourceEntry::Kind;

Error notInSource(std::string_view kind, const RelativePath& path) {
  return {ExitCode::Failed, fmt::format("the source has no {} `{}`", kind, path.text()), "check the path"};
}

std::vector<FolderEntry> listSourceFolder(const Path& folder) {
  try {
    return listFolder(folder);
  } catch (const Error& error) {
    throw UnreadFile(error);
  }
}

class FolderTree : public SourceTree {
 public:
  FolderTree(Path root, Spool& spool) : root_(std::move(root)), spool_(spool) {}

  const std::vector<SourceEntry>& list(const RelativePath& folder) override {
    return listing(folder).entries;
  }
  std::vector<std::string> unlisted(const RelativePath& folder) override { return listing(folder).unlisted; }

  TreeFile read(const RelativePath& path) override {
    if (const auto known = files_.find(path); known != files_.end()) {
      return known->second;
    }
    if (!is(Kind::File, path)) {
      throw notInSource("file", path);
    }
    const File file = File::openToRead(root_ / path.text());
    const FileStatus status = file.status();
    limits::enforce(limits::fileBytes, status.size, path.text());
    Spool::Writer writer(spool_);
    file.read(0, status.size, [&](std::string_view chunk) { writer.write(chunk); });
    return files_.emplace(path, TreeFile{writer.finish(), status.executable()}).first->second;
  }

  std::string linkTarget(const RelativePath& link) override {
    std::string target = readLink(root_ / link.text());
    if (Path(target).isAbsolute()) {
      const Path normal = Path(target).normal();
      for (const Path& root : {Environment::ofThisProcess().resolve(root_), realPath(root_)}) {
        if (isWithin(normal, root)) {
          return normal.relativeTo(root / link.parent().text()).string();
        }
      }
    }
    return target;
  }

 private:
  struct Listing {
    std::vector<SourceEntry> entries;
    std::vector<std::string> unlisted;
  };

  bool is(Kind kind, const RelativePath& path) {
    const SourceEntry* entry = find(path);
    return entry != nullptr && entry->kind == kind;
  }

  const Listing& listing(const RelativePath& folder) {
    if (const auto known = listings_.find(folder); known != listings_.end()) {
      return known->second;
    }
    Listing result;
    // Asking the parent first is what keeps a link on the way from being followed.
    if (is(Kind::Folder, folder)) {
      std::vector<FolderEntry> entries = listSourceFolder(root_ / folder.text());
      entryCount_ += entries.size();
      limits::enforce(limits::sourceEntries, entryCount_, root_.string());
      for (FolderEntry& entry : entries) {
        if (entry.kind == FileKind::Other || entry.kind == FileKind::Missing ||
            !RelativePath::parse(entry.name)) {
          result.unlisted.push_back(printableLine(entry.name));
        } else if (entry.kind == FileKind::Link) {
          result.entries.push_back({std::move(entry.name), Kind::Link});
        } else {
          result.entries.push_back(
              {std::move(entry.name), entry.kind == FileKind::File ? Kind::File : Kind::Folder});
        }
      }
    }
    return listings_.emplace(folder, std::move(result)).first->second;
  }

  Path root_;
  Spool& spool_;
  std::map<RelativePath, Listing> listings_;
  FileTree files_;
  std::uint64_t entryCount_ = 0;
};

class MemoryTree : public SourceTree {
 public:
  MemoryTree(FileTree files, std::map<RelativePath, std::string> links)
      : files_(std::move(files)), links_(std::move(links)) {
    for (const auto& [path, file] : files_) {
      enter(path, Kind::File);
    }
    for (const auto& [path, target] : links_) {
      enter(path, Kind::Link);
    }
    for (auto& [folder, entries] : listings_) {
      std::ranges::stable_sort(entries, {}, &SourceEntry::name);
    }
  }

  const std::vector<SourceEntry>& list(const RelativePath& folder) override { return listings_[folder]; }

  TreeFile read(const RelativePath& path) override {
    const auto found = files_.find(path);
    return found != files_.end() ? found->second : throw notInSource("file", path);
  }

  std::string linkTarget(const RelativePath& link) override {
    const auto found = links_.find(link);
    return found != links_.end() ? found->second : throw notInSource("link", link);
  }

 private:
  void enter(RelativePath path, Kind kind) {
    while (!path.empty()) {
      const auto [parent, isNew] = listings_.try_emplace(path.parent());
      parent->second.push_back({std::string(path.fileName()), kind});
      if (!isNew) {
        return;
      }
      path = parent->first;
      kind = Kind::Folder;
    }
  }

  FileTree files_;
  std::map<RelativePath, std::string> links_;
  std::map<RelativePath, std::vector<SourceEntry>> listings_;
};

}  // namespace

const SourceEntry* SourceTree::find(const RelativePath& path) {
  if (path.empty()) {
    static const SourceEntry root{"", Kind::Folder};
    return &root;
  }
  // No tree holds such a path, and a tree may look at each of its ancestors in turn.
  if (path.text().size() > 4 * limits::pathBytes.value) {
    return nullptr;
  }
  const std::vector<SourceEntry>& entries = list(path.parent());
  const std::string_view name = path.fileName();
  const auto found = std::ranges::lower_bound(
      entries, name, {}, [](const SourceEntry& entry) { return std::string_view(entry.name); });
  return found != entries.end() && found->name == name ? &*found : nullptr;
}

std::shared_ptr<SourceTree> openFolderTree(const Path& root, Spool& spool) {
  return std::make_shared<FolderTree>(root, spool);
}

std::shared_ptr<SourceTree> openMemoryTree(FileTree files, std::map<RelativePath, std::string> links) {
  return std::make_shared<MemoryTree>(std::move(files), std::move(links));
}

}  // namespace skills
