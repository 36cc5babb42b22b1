#include <algorithm>

#include "client/installer/merge/merge.hpp"
#include "client/installer/plan/planning.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

FileTree filesMovedBy(const MovedFiles& moved, const FileTree& files) {
  FileTree result;
  for (const auto& [path, file] : files) {
    if (path.isWithin(moved.from)) {
      result.emplace(moved.to / path.relativeTo(moved.from), file);
    }
  }
  return result;
}

}  // namespace

PartContent::PartContent(Planning& planning, PlannedPlugin& plugin, const Located* before,
                         const Located& after, std::vector<const PlaceFinding*> findings)
    : planning_(planning),
      plugin_(plugin),
      item_(after),
      findings_(std::move(findings)),
      digest_(after.digest) {
  if (after.liveFolder || after.edits == Edits::Replace || (after.edits == Edits::Restore && after.digest)) {
    return;
  }
  if (before != nullptr) {
    takeOwnEdits(*before);
  }
  for (const MovedFiles& moved : after.moved) {
    takeMovedEdits(moved);
  }
}

void PartContent::takeOwnEdits(const Located& before) {
  auto edited = filtered(findings_, [](const PlaceFinding* finding) {
    return finding->condition == PlaceFinding::Condition::Edited;
  });
  // After a pull, the records name the wanted version while an edited copy stems from an older one.
  const auto lags = [&](const PlaceFinding* finding) { return finding->base != item_.digest; };
  const bool catchesUp = item_.edits == Edits::Merge && std::ranges::any_of(edited, lags);
  if (item_.digest && (before.digest != item_.digest || catchesUp)) {
    // Without a known base nothing tells an edit from the old version. Such a copy is backed up and replaced.
    std::erase_if(edited,
                  [&](const PlaceFinding* finding) { return !finding->base || matches(*finding->content); });
    mergeEdits(edited);
    return;
  }
  leavesEdits_ = true;
  // Where nothing tells local files from edits, none of them may spread.
  std::erase_if(edited, [&](const PlaceFinding* finding) {
    return item_.isFolder && finding->base && !finding->content->knowsLocals && findings_.size() > 1;
  });
  if (!edited.empty()) {
    carriedFrom_ = {edited.front()};
    digest_ = edited.front()->content->digest;
    for (const std::string& name : edited.front()->content->otherEntries) {
      carried_.emplace(name, edited.front()->content->path / name);
    }
  }
}

void PartContent::takeMovedEdits(const MovedFiles& moved) {
  const auto holder = planning_.present.find(moved.key);
  if (holder == planning_.present.end()) {
    return;
  }
  for (const Place& place : holder->second->places) {
    const PlaceFinding& finding = *planning_.heldAt(place);
    if (finding.condition == PlaceFinding::Condition::Edited && finding.base) {
      mergeEditsOf(finding, holder->second->isFolder, moved);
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
    files = planning_.survey.versionAtHand(version);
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

bool PartContent::mergeEditsOf(const PlaceFinding& finding, bool isFolder, const MovedFiles& moved) {
  const std::shared_ptr<const FileTree> version =
      findVersion(finding.base.value_or(Digest()), Reach::Anywhere);
  if (!files(Reach::Anywhere) || !version) {
    plugin_.conflicts.push_back(
        {finding.place.path, "was edited, and the version to merge it with cannot be had"});
    return false;
  }
  const FileTree base = filesMovedBy(moved, *version);
  const FileTree local = filesMovedBy(moved, planning_.survey.filesOf(*finding.content));
  const bool hasMoved = !moved.key.empty();
  if (hasMoved && (compareTrees(base, local).empty() || filesMovedBy({.from = moved.to}, *files_).empty())) {
    return true;
  }
  const Path folder = isFolder ? finding.place.path : finding.place.path.parent();
  TreeMerge merge = mergeTrees(base, local, *files_, folder, planning_.onConflict);
  append(plugin_.marked, mapped(merge.marked, [&](const Path& file) {
           const Path& place = item_.places.empty() ? finding.place.path : item_.places.front().path;
           return !hasMoved ? file : item_.isFolder ? place / file.relativeTo(folder) : place;
         }));
  if (merge.conflicts.empty()) {
    files_ = std::make_shared<const FileTree>(std::move(merge.files));
    digest_ = treeDigest(*files_);
  }
  for (EditConflict& conflict : merge.conflicts) {
    if (const auto path = RelativePath::parse(conflict.path.relativeTo(folder).string()); hasMoved && path) {
      conflict.path = folder / (moved.from / path->relativeTo(moved.to)).text();
    }
    plugin_.conflicts.push_back(std::move(conflict));
  }
  merged_ = true;
  return true;
}

void PartContent::mergeEdits(const std::vector<const PlaceFinding*>& edited) {
  for (const PlaceFinding* finding : edited) {
    if (carriesEditsOf(*finding)) {
      continue;
    }
    if (!mergeEditsOf(*finding, item_.isFolder, {})) {
      return;
    }
    carriedFrom_.push_back(finding);
  }
  for (const PlaceFinding* finding : carriedFrom_) {
    carryOtherEntries(*finding);
  }
}

void PartContent::carryOtherEntries(const PlaceFinding& finding) {
  for (const std::string& name : finding.content->otherEntries) {
    const EditConflict conflict{finding.place.path / name, "is in the way of a file or folder from upstream"};
    if (!collidesWith(*files_, name)) {
      carried_.emplace(name, finding.content->path / name);
    } else if (!planning_.onConflict || planning_.onConflict(conflict, "", "") != OnConflict::Theirs) {
      plugin_.conflicts.push_back(conflict);
    }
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

PrivateModes PartContent::modes() {
  const std::optional<Digest> base = baseVersion();
  const bool takesAll =
      leavesEdits_ && !carriedFrom_.empty() && !(base && planning_.survey.versionAtHand(*base));
  return takesAll ? carriedFrom_.front()->content->modes : PrivateModes();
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
