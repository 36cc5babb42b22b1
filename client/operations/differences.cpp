#include "client/operations/differences.hpp"

#include <fmt/format.h>

#include "client/operations/reading.hpp"
#include "client/operations/update.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// The skill as it was installed; where that cannot be known, as it is on disk.
FileTree installedFiles(Workspace& workspace, const Family& family, const FamilySkill& skill) {
  if (auto kept = skill.digest ? workspace.installer().keptFiles(*skill.digest) : std::nullopt) {
    return std::move(*kept);
  }
  const std::vector<PlaceReport> places = workspace.inspect(family, skill);
  if (const auto* intact =
          findIf(places, [](const auto& place) { return place.state == PlaceReport::State::Intact; })) {
    return workspace.installer().filesAt(intact->path);
  }
  if (!skill.digest) {
    return {};
  }
  auto pinned = readPinnedFiles(workspace.session(), family);
  if (!pinned.contains(*skill.digest)) {
    throw Error(ExitCode::Failed,
                fmt::format("{} no longer holds the installed version of {}", family.id, skill.folder.text()),
                "compare the two folders with git or diff instead");
  }
  return std::move(pinned.at(*skill.digest));
}

bool isSelected(const Named& named, const FamilySkill& skill) {
  return named.skill == nullptr || named.skill->folder == skill.folder;
}

void addIfDifferent(std::vector<SkillDifference>& differences, SkillDifference difference) {
  if (!compareTrees(difference.before, difference.after).empty()) {
    differences.push_back(std::move(difference));
  }
}

}  // namespace

std::vector<SkillDifference> findEdits(Workspace& workspace, const std::vector<Named>& selected) {
  std::vector<SkillDifference> differences;
  for (const Named& named : selected) {
    for (const FamilySkill& skill : named.family->skills) {
      std::vector<fs::path> seen;
      for (const PlaceReport& place :
           isSelected(named, skill) ? workspace.inspect(*named.family, skill) : std::vector<PlaceReport>()) {
        if (place.state == PlaceReport::State::Edited && !contains(seen, realPath(place.path))) {
          seen.push_back(realPath(place.path));
          addIfDifferent(
              differences,
              {named.family->id, place.path.lexically_relative(workspace.scope().root).string(),
               installedFiles(workspace, *named.family, skill), workspace.installer().filesAt(place.path)});
        }
      }
    }
  }
  return differences;
}

std::vector<SkillDifference> findUpstreamChanges(Workspace& workspace, const std::vector<Named>& selected) {
  Change trial(workspace, "", Request::Edits::Merge);
  // Hidden text is what people most need to see here.
  trial.force = true;
  UpdateOptions options;
  for (const Named& named : selected) {
    options.families.push_back(named.family->id);
  }
  if (const auto failures = updatePlugins(trial, options); !failures.empty()) {
    throw Error(failures.front());
  }
  std::vector<SkillDifference> differences;
  for (const Named& named : selected) {
    const Family& before = *named.family;
    const Family* after = trial.find(before.id);
    for (const FamilySkill& skill : after == nullptr ? std::vector<FamilySkill>() : after->skills) {
      const auto* old = findIf(before.skills, [&](const auto& each) { return each.folder == skill.folder; });
      if (isSelected(named, skill) && skill.digest && (old == nullptr || old->digest != skill.digest)) {
        addIfDifferent(differences, {before.id, skill.folder.text(),
                                     old == nullptr ? FileTree() : installedFiles(workspace, before, *old),
                                     trial.files.at(*skill.digest)});
      }
    }
    for (const FamilySkill& skill : before.skills) {
      if (isSelected(named, skill) && after != nullptr &&
          !findIf(after->skills, [&](const auto& each) { return each.folder == skill.folder; })) {
        addIfDifferent(differences,
                       {before.id, skill.folder.text(), installedFiles(workspace, before, skill), {}});
      }
    }
  }
  return differences;
}

}  // namespace skills
