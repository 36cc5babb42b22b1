#include "client/parts/part_kind.hpp"
#include "client/reconcile/stages.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// A change of layout keeps the user's edits, which move to where the same files lie afterwards.
void moveEdits(const Workspace& workspace, const LockedPlugin& before, const LockedPlugin& after,
               Installation& installation) {
  const LockedPlugin& intact = after.isIntact() ? after : before;
  LockedPlugin loose = after.isIntact() ? before : after;
  // What other agents get is converted, and has no counterpart in the plugin's folder.
  std::erase_if(loose.agents, [&](const std::string& agent) { return !loadsIntact(intact, agent); });
  for (Placement& placement : installation.placements) {
    placement.edits = Edits::Merge;
  }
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
  Wanted wanted{.force = force};
  for (const auto& entry : target.changes) {
    const PlannedPlugin& planned = entry.second;
    if (!planned.after) {
      wanted.drop.push_back(planned.id);
      continue;
    }
    Installation installation = workspace.layOut(*planned.after);
    for (Placement& placement : installation.placements) {
      placement.edits = editsFor(planned, placement);
    }
    if (const LockedPlugin* locked = workspace.find(planned.id);
        locked != nullptr && planned.edits != Edits::Restore && !(force && planned.edits == Edits::Replace)) {
      if (const LockedPlugin& before = workspace.state().installed(*locked);
          before.isIntact() != planned.after->isIntact()) {
        moveEdits(workspace, before, *planned.after, installation);
      }
    }
    if (planned.edits == Edits::Keep && workspace.state().behind.contains(planned.id)) {
      // Such a change does not bring the files up to the lock, and the records must go on saying so.
      installation.provenance = workspace.installer().find(planned.id)->provenance;
    }
    wanted.put.push_back({std::move(installation), planned.edits});
  }
  return wanted;
}

}  // namespace skills
