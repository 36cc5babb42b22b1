#include "client/installer/item_content.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "client/installer/tree_merge.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"

namespace skills {

ItemContent::ItemContent(Planning& planning, FamilyPlanning& family, const Item* before, const Item& after,
                         std::vector<const PlaceFinding*> findings)
    : planning_(planning),
      family_(family),
      item_(after),
      findings_(std::move(findings)),
      digest_(after.digest) {
  if (before == nullptr || after.liveFolder) {
    return;
  }
  const bool sameVersion = before->digest == after.digest;
  const bool isAskedFor = after.files != nullptr || !sameVersion;
  if ((family.editsOf(&after) == Request::Edits::Replace && isAskedFor) ||
      (family.editsOf(&after) == Request::Edits::Restore && after.digest)) {
    return;
  }
  std::vector<const PlaceFinding*> edited;
  std::ranges::copy_if(findings_, std::back_inserter(edited), [](const PlaceFinding* finding) {
    return finding->condition == PlaceFinding::Condition::Edited;
  });
  if (!sameVersion && after.digest) {
    // Without a known base nothing tells an edit from the old version. Such a copy is backed up and replaced.
    std::erase_if(edited,
                  [&](const PlaceFinding* finding) { return !finding->base || matches(*finding->content); });
    mergeEdits(edited);
    return;
  }
  leavesEdits_ = true;
  if (!edited.empty()) {
    carriedFrom_ = {edited.front()};
    digest_ = edited.front()->content->digest;
    for (const std::string& name : edited.front()->content->otherEntries) {
      carried_.emplace(name, edited.front()->content->path / name);
    }
  }
}

bool ItemContent::carriesEditsOf(const PlaceFinding& finding) const {
  return std::ranges::any_of(carriedFrom_, [&](const PlaceFinding* carried) {
    return carried == &finding || finding.content->isExactly(carried->content->digest);
  });
}

bool ItemContent::matches(const PlaceScan& scan) const {
  return scan.kind == (item_.isFolder ? FileKind::Folder : FileKind::File) && scan.digest == digest_ &&
         scan.otherEntries.size() == carried_.size() &&
         std::ranges::all_of(scan.otherEntries,
                             [&](const std::string& name) { return carried_.contains(name); });
}

std::shared_ptr<const FileTree> ItemContent::findVersion(const Digest& version, Reach reach) {
  std::shared_ptr<const FileTree>& files = versions_[version];
  if (!files && item_.files != nullptr && version == item_.digest) {
    files = std::make_shared<const FileTree>(*item_.files);
  }
  if (!files) {
    files = planning_.survey.keptVersion(version);
  }
  for (const PlaceFinding* finding : findings_) {
    if (!files && finding->content->kind != FileKind::Missing && finding->content->digest == version &&
        treeDigest(planning_.survey.filesOf(*finding->content)) == version) {
      files = std::make_shared<const FileTree>(planning_.survey.filesOf(*finding->content));
    }
  }
  if (files || reach == Reach::Local || !planning_.request.supply) {
    return files;
  }
  if (std::optional<FileTree> supplied = planning_.request.supply(family_.id, version)) {
    requireTreeDigest(*supplied, version, item_.name);
    files = std::make_shared<const FileTree>(std::move(*supplied));
  }
  return files;
}

void ItemContent::mergeEdits(const std::vector<const PlaceFinding*>& edited) {
  for (const PlaceFinding* finding : edited) {
    const std::shared_ptr<const FileTree> base =
        findVersion(finding->base.value_or(Digest()), Reach::Anywhere);
    if (!base || !files(Reach::Anywhere)) {
      family_.conflicts.push_back(
          {finding->place.path, "was edited, and the version to merge it with cannot be had"});
      return;
    }
    if (carriesEditsOf(*finding)) {
      continue;
    }
    TreeMerge merge = mergeTrees(*base, planning_.survey.filesOf(*finding->content), *files_,
                                 item_.isFolder ? finding->place.path : finding->place.path.parent_path());
    append(family_.conflicts, merge.conflicts);
    if (merge.conflicts.empty()) {
      files_ = std::make_shared<const FileTree>(std::move(merge.files));
      digest_ = treeDigest(*files_);
    }
    carriedFrom_.push_back(finding);
    merged_ = true;
  }
  for (const PlaceFinding* finding : carriedFrom_) {
    carryOtherEntries(*finding);
  }
}

void ItemContent::carryOtherEntries(const PlaceFinding& finding) {
  for (const std::string& name : finding.content->otherEntries) {
    if (collidesWith(*files_, name)) {
      family_.conflicts.push_back(
          {finding.place.path / name, "is in the way of a file or folder from upstream"});
    }
    carried_.emplace(name, finding.content->path / name);
  }
}

std::shared_ptr<const FileTree> ItemContent::files(Reach reach) {
  if (!files_ && leavesEdits_ && !carriedFrom_.empty()) {
    files_ = std::make_shared<const FileTree>(planning_.survey.filesOf(*carriedFrom_.front()->content));
  } else if (!files_ && item_.digest) {
    files_ = findVersion(*item_.digest, reach);
  }
  return files_;
}

std::optional<Digest> ItemContent::baseVersion() const {
  return leavesEdits_ && !carriedFrom_.empty() ? carriedFrom_.front()->base : item_.digest;
}

void ItemContent::keepVersion() {
  if (item_.digest && !item_.liveFolder && planning_.survey.lacksKeptVersion(*item_.digest)) {
    if (std::shared_ptr<const FileTree> files = findVersion(*item_.digest, Reach::Local)) {
      planning_.work.newVersions.emplace(*item_.digest, std::move(files));
    }
  }
}

}  // namespace skills
