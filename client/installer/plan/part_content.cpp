#include <algorithm>

#include "client/installer/merge/merge.hpp"
#include "client/installer/plan/planning.hpp"
#include "support/collections.hpp"

namespace skills {

PartContent::PartContent(Planning& planning, PlannedPlugin& plugin, const Located* before,
                         const Located& after, std::vector<const PlaceFinding*> findings)
    : planning_(planning),
      plugin_(plugin),
      item_(after),
      findings_(std::move(findings)),
      digest_(after.digest) {
  if (before == nullptr || after.liveFolder) {
    return;
  }
  if (after.edits == Edits::Replace || (after.edits == Edits::Restore && after.digest)) {
    return;
  }
  auto edited = filtered(findings_, [](const PlaceFinding* finding) {
    return finding->condition == PlaceFinding::Condition::Edited;
  });
  // After a pull, the records name the wanted version while an edited copy stems from an older one.
  const auto lags = [&](const PlaceFinding* finding) { return finding->base != after.digest; };
  const bool catchesUp = after.edits == Edits::Merge && std::ranges::any_of(edited, lags);
  if (after.digest && (before->digest != after.digest || catchesUp)) {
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

bool PartContent::carriesEditsOf(const PlaceFinding& finding) const {
  return std::ranges::any_of(carriedFrom_, [&](const PlaceFinding* carried) {
    return carried == &finding || finding.content->isExactly(carried->content->digest);
  });
}

bool PartContent::matches(const PlaceScan& scan) const {
  return scan.kind == (item_.isFolder ? FileKind::Folder : FileKind::File) && scan.digest == digest_ &&
         scan.otherEntries.size() == carried_.size() &&
         std::ranges::all_of(scan.otherEntries,
                             [&](const std::string& name) { return carried_.contains(name); });
}

std::shared_ptr<const FileTree> PartContent::findVersion(const Digest& version, Reach reach) {
  std::shared_ptr<const FileTree>& files = versions_[version];
  if (!files) {
    files = planning_.files.find(version);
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
  if (!files && reach == Reach::Anywhere && !planning_.files.wasFetched(version)) {
    plugin_.missing.insert(version);
  }
  return files;
}

void PartContent::mergeEdits(const std::vector<const PlaceFinding*>& edited) {
  for (const PlaceFinding* finding : edited) {
    const std::shared_ptr<const FileTree> base =
        findVersion(finding->base.value_or(Digest()), Reach::Anywhere);
    if (!files(Reach::Anywhere) || !base) {
      plugin_.conflicts.push_back(
          {finding->place.path, "was edited, and the version to merge it with cannot be had"});
      return;
    }
    if (carriesEditsOf(*finding)) {
      continue;
    }
    TreeMerge merge = mergeTrees(*base, planning_.survey.filesOf(*finding->content), *files_,
                                 item_.isFolder ? finding->place.path : finding->place.path.parent_path());
    append(plugin_.conflicts, merge.conflicts);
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

void PartContent::carryOtherEntries(const PlaceFinding& finding) {
  for (const std::string& name : finding.content->otherEntries) {
    if (collidesWith(*files_, name)) {
      plugin_.conflicts.push_back(
          {finding.place.path / name, "is in the way of a file or folder from upstream"});
    }
    carried_.emplace(name, finding.content->path / name);
  }
}

std::shared_ptr<const FileTree> PartContent::files(Reach reach) {
  if (!files_ && leavesEdits_ && !carriedFrom_.empty()) {
    files_ = std::make_shared<const FileTree>(planning_.survey.filesOf(*carriedFrom_.front()->content));
  } else if (!files_ && item_.digest) {
    files_ = findVersion(*item_.digest, reach);
  }
  return files_;
}

std::optional<Digest> PartContent::baseVersion() const {
  return leavesEdits_ && !carriedFrom_.empty() ? carriedFrom_.front()->base : item_.digest;
}

void PartContent::keepVersion() {
  if (item_.digest && !item_.liveFolder && planning_.survey.lacksKeptVersion(*item_.digest)) {
    if (std::shared_ptr<const FileTree> files = findVersion(*item_.digest, Reach::Local)) {
      planning_.plan.newVersions.emplace(*item_.digest, std::move(files));
    }
  }
}

}  // namespace skills
