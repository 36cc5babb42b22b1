#include <fmt/format.h>

#include "cache/archive.hpp"
#include "client/sources/web/well_known.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// A snapshot of an index has every digest.
Digest digestOf(const IndexedFile& file) {
  return file.digest.value_or(Digest());
}

}  // namespace

WellKnownTree::WellKnownTree(SourceContext& context, const Source& source, std::vector<IndexedSkill> skills)
    : context_(context), downloader_(context, source) {
  for (IndexedSkill& skill : skills) {
    const std::string name = skill.name.text();
    skills_.emplace(name, std::move(skill));
  }
  for (const auto& [name, skill] : skills_) {
    folders_.push_back({name, SourceEntry::Kind::Folder});
  }
}

void WellKnownTree::fetch(const std::vector<FoundSkill>& skills) {
  std::vector<IndexedFile> files;
  for (const FoundSkill& skill : skills) {
    append(files, skills_.at(skill.path.text()).files);
  }
  fetchFiles(files);
}

void WellKnownTree::fetchFiles(const std::vector<IndexedFile>& files) {
  std::vector<std::string> urls;
  std::vector<Digest> digests;
  for (const IndexedFile& file : files) {
    if (contents_.contains(digestOf(file))) {
      continue;
    }
    if (const auto cached = context_.store().find(digestOf(file))) {
      contents_[digestOf(file)] = {.content = *cached};
    } else {
      urls.push_back(file.url);
      digests.push_back(digestOf(file));
    }
  }
  std::vector<Download> downloads = downloader_.fetch(urls);
  for (std::size_t index = 0; index < downloads.size(); ++index) {
    Download& download = contents_[digests[index]] = std::move(downloads[index]);
    if (!download.failure && download.content.digest() != digests[index]) {
      download.failure =
          Error(ExitCode::Unverified,
                fmt::format("{} does not match the digest that its index gave", displayUrl(urls[index])),
                "try again in case the site was being updated, or tell its owner");
    } else if (!download.failure) {
      context_.store().put(download.content, displayUrl(urls[index]));
    }
  }
}

const Blob& WellKnownTree::contentOf(const IndexedFile& file) {
  const Download& download = contents_.at(digestOf(file));
  if (download.failure && download.failure->code() == ExitCode::Unverified) {
    throw UnsafeFiles(*download.failure);
  }
  return download.require();
}

std::shared_ptr<SourceTree> WellKnownTree::openSkill(const IndexedSkill& skill) {
  fetchFiles(skill.files);
  FileTree files;
  for (const IndexedFile& file : skill.files) {
    if (file.path.empty()) {
      const auto tree = unpackDownload(contentOf(file), context_.spool, displayUrl(file.url));
      return isFirstRead_ && tree->asFirstRead() ? tree->asFirstRead() : tree;
    }
    files[file.path] = {.content = contentOf(file)};
  }
  return openMemoryTree(std::move(files));
}

std::pair<SourceTree&, RelativePath> WellKnownTree::enter(const RelativePath& path) {
  const std::string name = path.text().substr(0, path.text().find('/'));
  std::shared_ptr<SourceTree>& tree = trees_[name];
  if (!tree) {
    const auto skill = skills_.find(name);
    tree = skill == skills_.end() ? openMemoryTree({}) : openSkill(skill->second);
  }
  return {*tree, path.relativeTo(RelativePath::require(name))};
}

const std::vector<SourceEntry>& WellKnownTree::list(const RelativePath& folder) {
  if (folder.empty()) {
    return folders_;
  }
  const auto [tree, inside] = enter(folder);
  return tree.list(inside);
}

void WellKnownTree::requireSafe(const RelativePath& folder) {
  if (!folder.empty()) {
    const auto [tree, inside] = enter(folder);
    tree.requireSafe(inside);
  }
}

std::shared_ptr<SourceTree> WellKnownTree::asFirstRead() {
  auto copy = std::make_shared<WellKnownTree>(*this);
  copy->trees_.clear();
  copy->isFirstRead_ = true;
  return copy;
}

TreeFile WellKnownTree::read(const RelativePath& file) {
  const auto [tree, inside] = enter(file);
  return tree.read(inside);
}

std::string WellKnownTree::linkTarget(const RelativePath& link) {
  const auto [tree, inside] = enter(link);
  return tree.linkTarget(inside);
}

}  // namespace skills
