#include <fmt/format.h>

#include <map>
#include <optional>
#include <utility>

#include "cache/git_remote.hpp"
#include "client/sources/provider.hpp"
#include "support/files/tree_views.hpp"
#include "support/files/unread_file.hpp"
#include "support/http/http.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// As git resolves "../other.git": from the repository's own address, taken as a folder.
std::string absoluteSubmoduleUrl(std::string parent, std::string_view url) {
  if (!url.starts_with("./") && !url.starts_with("../")) {
    return Path(url).isAbsolute() ? fileUrlOf(url) : std::string(url);
  }
  parent += '/';
  for (; url.starts_with("./") || url.starts_with("../"); url.remove_prefix(url.find('/') + 1)) {
    if (url.starts_with("../")) {
      parent.resize(parent.substr(0, parent.size() - 1).find_last_of("/:") + 1);
    }
  }
  return parent + std::string(url);
}

class SubmoduleView : public TreeView {
 public:
  SubmoduleView(const std::shared_ptr<GitTree>& tree, Source source, OpenRepository open)
      : TreeView(tree), commit_(tree), source_(std::move(source)), open_(std::move(open)) {
    try {
      findMounts(tree->submoduleSettings());
    } catch (const Error& error) {
      // A cache that lacks .gitmodules still serves all that lies outside the submodules.
      failure_ = error;
      for (const auto& [path, commit] : tree->submodules()) {
        mounts_[path];
      }
    }
    for (const auto& [path, mount] : mounts_) {
      for (SourceEntry& entry :
           listings_.try_emplace(path.parent(), tree->list(path.parent())).first->second) {
        if (entry.name == path.fileName()) {
          entry = {entry.name, SourceEntry::Kind::Folder, true};
        }
      }
    }
  }

  const std::vector<SourceEntry>& list(const RelativePath& folder) override {
    const auto [tree, inside] = holderOf(folder);
    return listings_.contains(folder) ? listings_.at(folder) : tree.list(inside);
  }

  TreeFile read(const RelativePath& file) override {
    const auto [tree, inside] = holderOf(file);
    return tree.read(inside);
  }

  std::string linkTarget(const RelativePath& link) override {
    const auto [tree, inside] = holderOf(link);
    return tree.linkTarget(inside);
  }

  std::vector<std::string> unlisted(const RelativePath& folder) override {
    const auto [tree, inside] = holderOf(folder);
    return tree.unlisted(inside);
  }

  void prefetch(const std::vector<RelativePath>& paths) override {
    std::map<SourceTree*, std::vector<RelativePath>> groups;
    for (const RelativePath& path : paths) {
      const auto [tree, inside] = holderOf(path);
      groups[&tree].push_back(inside);
    }
    for (const auto& [tree, group] : groups) {
      tree->prefetch(group);
    }
  }

  std::shared_ptr<SourceTree> asFirstRead() override { return commit_; }

 private:
  struct Mount {
    std::string url;
    std::shared_ptr<SourceTree> tree;
  };

  void findMounts(const std::map<std::string, std::string>& settings) {
    for (const auto& [key, value] : settings) {
      const std::string section = key.substr(0, key.rfind('.') + 1);
      const auto setting = [&](const char* name) {
        return settings.contains(section + name) ? settings.at(section + name) : "";
      };
      const auto path = key.ends_with(".path") ? RelativePath::parse(value) : std::nullopt;
      if (path && commit_->submodules().contains(*path) && !setting("url").empty() &&
          setting("update") != "none") {
        mounts_[*path].url = setting("url");
      }
    }
  }

  std::pair<SourceTree&, RelativePath> holderOf(const RelativePath& path) {
    for (RelativePath folder = path; !folder.empty(); folder = folder.parent()) {
      if (const auto found = mounts_.find(folder); found != mounts_.end()) {
        Mount& mount = found->second;
        mount.tree = mount.tree ? mount.tree
                                : openSubmodule(folder, absoluteSubmoduleUrl(source_.location, mount.url));
        return {*mount.tree, path.relativeTo(folder)};
      }
    }
    return {viewed(), path};
  }

  std::shared_ptr<SourceTree> openSubmodule(const RelativePath& path, const std::string& url) const {
    try {
      if (failure_) {
        throw Error(*failure_);
      }
      // A repository elsewhere must not be able to name one on this machine.
      if (!isGitUrl(url) || (url.starts_with("file:") && !source_.location.starts_with("file:"))) {
        throw Error(ExitCode::Refused,
                    fmt::format("`{}` is not an address that it may have", displayUrl(url)),
                    "tell the repository's owner");
      }
      Source source = parseStoredSource(isHttpUrl(url) || url.starts_with("file:") ? "git+" + url : url, "/");
      if (isSameOrigin(url, source_.location)) {
        source.credentials = source_.credentials;
      }
      return open_(source, commit_->submodules().at(path));
    } catch (const Error& error) {
      // It must never read as a skill that upstream has dropped.
      throw UnreadFile(error.within("the submodule " + path.text()));
    }
  }

  std::shared_ptr<GitTree> commit_;
  Source source_;
  OpenRepository open_;
  std::optional<Error> failure_;
  std::map<RelativePath, Mount> mounts_;
  /// Of the folders that hold one.
  std::map<RelativePath, std::vector<SourceEntry>> listings_;
};

}  // namespace

std::shared_ptr<SourceTree> withSubmodules(std::shared_ptr<GitTree> tree, const Source& source,
                                           OpenRepository open) {
  if (tree->submodules().empty()) {
    return tree;
  }
  return std::make_shared<SubmoduleView>(tree, source, std::move(open));
}

}  // namespace skills
