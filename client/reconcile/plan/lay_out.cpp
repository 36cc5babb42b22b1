#include <algorithm>

#include "client/model/plan.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/plan/plan.hpp"
#include "client/reconcile/target.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// In a change of layout, edits and local files move to where the same files lie afterwards.
void noteMovedFiles(const Workspace& workspace, const LockedPlugin& before, const LockedPlugin& after,
                    Installation& installation) {
  const LockedPlugin& intact = after.isIntact() ? after : before;
  LockedPlugin loose = after.isIntact() ? before : after;
  // What other agents get is converted, and has no counterpart in the plugin's folder.
  std::erase_if(loose.agents, [&](const std::string& agent) { return !loadsIntact(intact, agent); });

  if (intact.files() == nullptr || fileParts().agentsOf(intact, *intact.files()).empty()) {
    return;
  }
  const RelativePath& root = intact.files()->path;
  const std::string folder = workspace.layOut(intact, *intact.files()).placements.front().key();
  for (const Part& part : loose.parts) {
    const char* usualFolder = part.kind == Part::Kind::Command ? "commands/" : "agents/";
    if (part.isSkill() ? !part.path.isWithin(root) : !part.isPrompt() || part.kind == Part::Kind::Rule) {
      continue;
    }
    const RelativePath inside =
        part.isSkill() ? part.path.relativeTo(root) : RelativePath::require(usualFolder + part.name);
    const RelativePath alone = part.isSkill() ? RelativePath() : RelativePath::require(inside.fileName());
    for (const Placement& each : workspace.layOut(loose, part).placements) {
      const std::string& heir = after.isIntact() ? folder : each.key();
      if (auto* placement =
              findIf(installation.placements, [&](const auto& one) { return one.key() == heir; })) {
        placement->moved.push_back(after.isIntact() ? MovedFiles{each.key(), alone, inside}
                                                    : MovedFiles{folder, inside, alone});
      }
    }
  }
}

/// An intact folder, and what other agents get of its commands, carry the plugin's name.
void noteRenamedPlaces(const Workspace& workspace, const LockedPlugin& before, const LockedPlugin& after,
                       Installation& installation) {
  for (const Part& part : after.parts) {
    const Part* old = part.isPluginFolder() ? before.files() : before.find(part.kind, part.name);
    const auto from = old == nullptr || part.isSkill() ? std::vector<Placement>()
                                                       : workspace.layOut(before, *old).placements;
    const auto to = from.empty() ? from : workspace.layOut(after, part).placements;
    for (std::size_t index = 0; from.size() == to.size() && index < to.size(); ++index) {
      const auto within = [](const Placement& each) {
        return each.isFolder ? RelativePath() : RelativePath::require(each.path.fileName());
      };
      auto* placement =
          findIf(installation.placements, [&](const Placement& one) { return one.key() == to[index].key(); });
      if (placement != nullptr && from[index].key() != to[index].key()) {
        placement->moved.push_back({from[index].key(), within(from[index]), within(to[index])});
      }
    }
  }
}

/// Such an `add` is about where the plugin goes, and not about starting over.
bool onlyRearranges(const LockedPlugin& before, const LockedPlugin& after) {
  const auto gains = [](const std::vector<std::string>& had, const std::vector<std::string>& has) {
    return std::ranges::any_of(has, [&](const std::string& agent) { return !contains(had, agent); });
  };
  return before.isIntact() != after.isIntact() || gains(before.agents, after.agents) ||
         std::ranges::any_of(after.skills(), [&](const Part& skill) {
           const Part* old = before.findSkill(skill.name);
           return old != nullptr && gains(old->agents, skill.agents);
         });
}

Edits editsFor(const PlannedPlugin& planned, const Placement& placement) {
  const bool askedFor = placement.isSkill() && planned.askedFor.contains(placement.name);
  if (planned.edits == Edits::Replace) {
    // `add` replaces only what it brings.
    return planned.wasRead && (askedFor || !placement.isSkill()) ? Edits::Replace : Edits::Keep;
  }
  return askedFor && !planned.wasRead ? Edits::Restore : planned.edits;
}

}  // namespace

Wanted layOut(Workspace& workspace, const Target& target, bool force) {
  Wanted wanted{.force = force, .onConflict = target.onConflict};
  for (const auto& entry : target.changes) {
    const PlannedPlugin& planned = entry.second;
    if (!planned.after) {
      wanted.drop.push_back(planned.id);
      continue;
    }
    Installation installation = workspace.layOut(target.asWritten(*planned.after));
    const LockedPlugin* locked = workspace.find(planned.id);
    const LockedPlugin* before = locked == nullptr ? nullptr : &workspace.state().installed(*locked);
    const bool keepsEdits = before != nullptr && before->owner != Owner::OtherTool &&
                            planned.edits == Edits::Replace && !force &&
                            onlyRearranges(*before, *planned.after);
    for (Placement& placement : installation.placements) {
      const Edits edits = editsFor(planned, placement);
      placement.edits = keepsEdits && edits == Edits::Replace ? Edits::Merge : edits;
    }
    if (before != nullptr && before->isIntact() != planned.after->isIntact()) {
      noteMovedFiles(workspace, *before, *planned.after, installation);
    }
    if (planned.edits == Edits::Keep && workspace.state().behind.contains(planned.id)) {
      // Such a change does not bring the files up to the lock, and the records must go on saying so.
      installation.provenance = workspace.installer().find(planned.id)->provenance;
    }
    if (before != nullptr && target.newIds.contains(planned.id)) {
      noteRenamedPlaces(workspace, *before, *planned.after, installation);
    }
    wanted.put.push_back({std::move(installation), planned.edits, planned.id});
  }
  return wanted;
}

}  // namespace skills
