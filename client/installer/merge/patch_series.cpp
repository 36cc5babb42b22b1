#include "client/installer/merge/patch_series.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

namespace skills {
namespace {

/// A few lines of a patch can copy megabytes.
constexpr std::size_t mostCopies = 100;

class PatchSeries {
 public:
  explicit PatchSeries(const RefuseChange& refuse) : refuse_(refuse) {}

  void add(const StatedCommit& commit) {
    // Git renames and copies a file as it was before the commit, wherever the commit's other changes stand.
    std::map<RelativePath, FilePatch> origins;
    for (const StatedChange& change : commit) {
      if (change.from) {
        if (!change.isRename && ++copies_ > mostCopies) {
          refuse_(change.line, fmt::format("it copies over {} files; make it without -C", mostCopies));
        }
        origins.emplace(change.path, stateOf(*change.from, false, change));
      }
    }
    for (const StatedChange& change : commit) {
      if (change.isRename) {
        files_[*change.from] = {
            .path = *change.from, .isAdded = stateOf(*change.from, false, change).isAdded, .isDeleted = true};
      }
    }
    for (const StatedChange& change : commit) {
      FilePatch file = stateOf(change.path, change.isAdded, change);
      if (change.from) {
        const bool isAdded = file.isAdded;
        file = std::move(origins.at(change.path));
        file.path = change.path;
        file.isAdded = isAdded;
      }
      file.isDeleted = change.isDeleted;
      file.executable = change.executable ? change.executable : file.executable;
      file.keepsMixedEndings = file.keepsMixedEndings || change.keepsMixedEndings;
      if (!change.hunks.empty()) {
        file.rounds.push_back(change.hunks);
      }
      files_[change.path] = std::move(file);
    }
  }

  std::vector<FilePatch> takeFiles() {
    std::vector<FilePatch> files;
    for (auto& [path, file] : files_) {
      if (!file.isAdded || !file.isDeleted) {
        files.push_back(std::move(file));
      }
    }
    return files;
  }

 private:
  /// What has been done so far to a path that `change` takes to be absent, or to be there.
  FilePatch stateOf(const RelativePath& path, bool isAbsent, const StatedChange& change) const {
    const auto known = files_.find(path);
    if (known == files_.end()) {
      return {.path = path, .origin = isAbsent ? std::nullopt : std::optional(path), .isAdded = isAbsent};
    }
    if (known->second.isDeleted != isAbsent) {
      refuse_(change.line, isAbsent ? fmt::format("it adds {}, which is there by then", path.text())
                                    : fmt::format("it changes {}, which is gone by then", path.text()));
    }
    return known->second;
  }

  const RefuseChange& refuse_;
  std::map<RelativePath, FilePatch> files_;
  std::size_t copies_ = 0;
};

}  // namespace

std::vector<FilePatch> sumOfCommits(const std::vector<StatedCommit>& commits, const RefuseChange& refuse) {
  PatchSeries series(refuse);
  for (const StatedCommit& commit : commits) {
    series.add(commit);
  }
  return series.takeFiles();
}

}  // namespace skills
