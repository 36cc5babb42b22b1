#include "registry-schema/skill_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "registry-schema/discovery/installed_skills.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool isLeftOut(std::string_view name) {
  return equalsIgnoringCase(name, ".git") || name == "__pycache__" || name == "__pypackages__";
}

bool isLfsPointer(const Blob& content) {
  constexpr std::string_view header = "version https://git-lfs.github.com/spec/v1\n";
  constexpr std::uint64_t longestPointer = 200;
  return content.size() > header.size() && content.size() < longestPointer &&
         content.bytes().starts_with(header);
}

/// Lists one folder's files in rounds: a link's target is only known once the link has been fetched.
class FolderCollector {
 public:
  FolderCollector(SourceTree& tree, const RelativePath& folder)
      : tree_(&tree), label_(folder.empty() ? "the source's root" : folder.text()) {
    guarded([&] { follow({folder, {}, {}}); });
  }

  bool hasLinks() const { return !links_.empty(); }

  /// Adds the files and links that were listed since the last call.
  void announce(std::vector<RelativePath>& paths) {
    for (; announced_ < files_.size(); ++announced_) {
      paths.push_back(files_[announced_].source);
    }
    for (const Item& link : links_) {
      paths.push_back(link.source);
    }
  }

  void followLinks() {
    guarded([&] {
      for (const Item& link : std::exchange(links_, {})) {
        follow(link);
      }
    });
  }

  CollectedFolder finish() {
    guarded([&] { readFiles(); });
    return std::move(result_);
  }

 private:
  struct Item {
    RelativePath source;
    RelativePath destination;
    /// The links that led here. A folder that holds one of them would be copied without end.
    std::vector<RelativePath> via;
  };

  template <typename Step>
  void guarded(Step step) {
    try {
      step();
    } catch (const UnsafeFiles&) {
      throw;
    } catch (const Error& error) {
      result_ = {.failure = error};
      files_.clear();
      links_.clear();
    }
  }

  void leaveOut(std::string_view path, std::string_view reason) {
    result_.warnings.push_back(fmt::format("left out {}: {}", printableLine(path), reason));
  }

  void follow(Item item) {
    const ResolvedPath target = resolveLinks(*tree_, item.source);
    if (item.destination.empty()) {
      if (!target.isFolder()) {
        throw Error(ExitCode::Refused, fmt::format("{} is not a folder of the source", label_),
                    "check the path");
      }
      if (tree_->find(target.path / "skills.lock") != nullptr) {
        installed_.emplace(*tree_, target.path);
      }
      walk({target.path, {}, {}});
      return;
    }
    item.via.push_back(item.source);
    const auto holdsLink = [&](const RelativePath& link) { return link.isWithin(target.path); };
    if (target.isFile()) {
      files_.push_back({target.path, item.destination, {}});
    } else if (target.isFolder() && std::ranges::none_of(item.via, holdsLink)) {
      walk({target.path, item.destination, item.via});
    } else if (target.outcome == ResolvedPath::Outcome::Outside) {
      leaveOut(item.source.text(), "the link leads outside the source");
    } else {
      const bool loops = target.isFolder() || target.outcome == ResolvedPath::Outcome::Loop;
      leaveOut(item.source.text(), loops ? "the link loops" : "the link leads nowhere");
    }
  }

  void walk(const Item& folder) {
    tree_->requireSafe(folder.source);
    for (const std::string& name : tree_->unlisted(folder.source)) {
      leaveOut(folder.source.empty() ? name : folder.source.text() + "/" + name,
               "it is no regular file, or its name is not portable");
    }
    for (const SourceEntry& entry : tree_->list(folder.source)) {
      if (isLeftOut(entry.name) || (installed_ && installed_->wasWrittenByUs(folder.source / entry.name))) {
        continue;
      }
      Item item{folder.source / entry.name, folder.destination / entry.name, folder.via};
      enforceLimits(item, entry.kind);
      if (entry.kind == SourceEntry::Kind::Folder) {
        walk(item);
      } else if (entry.kind == SourceEntry::Kind::Submodule) {
        leaveOut(item.source.text(), "it is a git submodule that .gitmodules omits or turns off");
      } else {
        (entry.kind == SourceEntry::Kind::Link ? links_ : files_).push_back(std::move(item));
      }
    }
  }

  /// Folders count apart from files, since links can multiply either.
  void enforceLimits(const Item& item, SourceEntry::Kind kind) {
    limits::enforce(limits::skillFiles, kind == SourceEntry::Kind::Folder ? ++folderCount_ : ++fileCount_,
                    label_);
    limits::enforce(limits::pathDepth, item.destination.depth(), item.source.text());
    limits::enforce(limits::pathBytes, item.destination.text().size(), item.source.text());
  }

  void readFiles() {
    std::uint64_t bytes = 0;
    for (const Item& item : files_) {
      TreeFile file = tree_->read(item.source);
      bytes += file.content.size();
      limits::enforce(limits::skillBytes, bytes, label_);
      if (isLfsPointer(file.content)) {
        result_.warnings.push_back(
            fmt::format("{} is a Git LFS pointer, not the file itself", item.source.text()));
      }
      result_.files.emplace(item.destination, std::move(file));
    }
  }

  SourceTree* tree_;
  std::string label_;
  /// For a skill at a project's root, which would otherwise swallow its own copy on each install.
  std::optional<InstalledSkills> installed_;
  std::vector<Item> files_;
  std::vector<Item> links_;
  std::size_t announced_ = 0;
  std::uint64_t fileCount_ = 0;
  std::uint64_t folderCount_ = 0;
  CollectedFolder result_;
};

}  // namespace

bool isStrayFile(std::string_view name) {
  return name == ".DS_Store" || equalsIgnoringCase(name, "Thumbs.db") ||
         equalsIgnoringCase(name, "desktop.ini") || name.starts_with("._") || name.ends_with('~') ||
         (name.starts_with('.') && name.ends_with(".swp"));
}

std::vector<CollectedFolder> collectFolders(SourceTree& tree, const std::vector<RelativePath>& folders) {
  std::vector<FolderCollector> collectors;
  collectors.reserve(folders.size());
  for (const RelativePath& folder : folders) {
    collectors.emplace_back(tree, folder);
  }
  for (bool linksLeft = true; linksLeft;) {
    std::vector<RelativePath> paths;
    for (FolderCollector& collector : collectors) {
      collector.announce(paths);
    }
    tree.prefetch(paths);
    linksLeft = std::ranges::any_of(collectors, &FolderCollector::hasLinks);
    std::ranges::for_each(collectors, &FolderCollector::followLinks);
  }
  std::vector<CollectedFolder> collected;
  collected.reserve(collectors.size());
  for (FolderCollector& collector : collectors) {
    collected.push_back(collector.finish());
  }
  return collected;
}

CollectedFolder collectFolder(SourceTree& tree, const RelativePath& folder) {
  CollectedFolder collected = std::move(collectFolders(tree, {folder}).front());
  if (collected.failure) {
    throw Error(*collected.failure);
  }
  return collected;
}

}  // namespace skills
