#include <fmt/format.h>

#include <span>

#include "client/doctor/doctor.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/reconcile.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/reconcile/stages.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// The part's files at `version`; where that is not known, as they are on disk.
FileTree installedFiles(Workspace& workspace, const LockedPlugin& plugin, const Part& part,
                        const std::optional<Digest>& version, FileStore& fetched) {
  if (auto kept = version ? workspace.installer().keptFiles(*version) : std::nullopt) {
    return std::move(*kept);
  }
  for (const PlaceReport& place : workspace.inspect(plugin, part)) {
    if (place.state == PlaceReport::State::Intact && version == part.digest) {
      return workspace.installer().filesAt(place.path);
    }
  }
  if (!version) {
    return {};
  }
  if (!fetched.find(*version)) {
    workspace.session().sources().expect(Demand::Extent::SomeSkills, {&plugin});
    restorePlugin(workspace.session(), version == part.digest ? plugin : workspace.state().installed(plugin),
                  fetched);
  }
  if (!fetched.find(*version)) {
    throw Error(ExitCode::Failed,
                fmt::format("{} no longer holds the installed version of {}", plugin.id, part.name),
                "compare the two folders with git or diff instead");
  }
  return *fetched.find(*version);
}

bool isSelected(const Named& named, const Part& part) {
  return named.part == nullptr || (named.part->kind == part.kind && named.part->name == part.name);
}

void addIfDifferent(std::vector<PartDifference>& differences, PartDifference difference) {
  if (!compareTrees(difference.before, difference.after).empty()) {
    differences.push_back(std::move(difference));
  }
}

}  // namespace

std::vector<PartDifference> findEdits(Workspace& workspace, const std::vector<Named>& selected) {
  std::vector<PartDifference> differences;
  FileStore fetched;
  std::set<fs::path> seen;
  for (const Named& named : selected) {
    for (const Part& part :
         named.part == nullptr ? std::span(named.plugin->parts) : std::span(named.part, 1)) {
      for (const PlaceReport& place : workspace.inspect(*named.plugin, part)) {
        if (place.state == PlaceReport::State::Unreadable) {
          throw Error(ExitCode::Failed, place.problem, "correct its permissions, or name the other skills");
        }
        if (place.state == PlaceReport::State::Edited && seen.insert(realPath(place.path)).second) {
          const fs::path folder =
              statusOfTarget(place.path).kind == FileKind::Folder ? place.path : place.path.parent_path();
          addIfDifferent(differences,
                         {named.plugin->id, folder.lexically_relative(workspace.scope().root).string(),
                          installedFiles(workspace, *named.plugin, part, place.base, fetched),
                          workspace.installer().filesAt(place.path)});
        }
      }
    }
  }
  return differences;
}

std::vector<PartDifference> findUpstreamChanges(Workspace& workspace, const std::vector<Named>& selected) {
  FileStore files;
  const Target target =
      rehearse(workspace,
               {.selections = selectUpdates(workspace, mapped(selected, &Named::plugin), false, Edits::Merge),
                .edits = Edits::Merge,
                .holdsBack = true},
               files);
  std::vector<PartDifference> differences;
  for (const Named& named : selected) {
    const LockedPlugin& before = workspace.state().installed(*named.plugin);
    const LockedPlugin* after = target.find(before.id);
    const auto compare = [&](const Part& part, const Part* old, const Part* newest) {
      if (!isSelected(named, part) ||
          (old != nullptr && newest != nullptr && old->digest == newest->digest)) {
        return;
      }
      const auto read = newest != nullptr && newest->digest ? files.find(*newest->digest) : nullptr;
      addIfDifferent(
          differences,
          {before.id, part.isSkill() ? part.name : kindOf(part).lockKey(),
           old == nullptr ? FileTree() : installedFiles(workspace, before, *old, old->digest, files),
           read                ? *read
           : newest == nullptr ? FileTree()
                               : installedFiles(workspace, *after, *newest, newest->digest, files)});
    };
    if (after == nullptr) {
      continue;
    }
    for (const Part& part : after->parts) {
      compare(part, before.find(part.kind, part.name), &part);
    }
    for (const Part& part : before.parts) {
      if (after->find(part.kind, part.name) == nullptr) {
        compare(part, &part, nullptr);
      }
    }
  }
  return differences;
}

}  // namespace skills
