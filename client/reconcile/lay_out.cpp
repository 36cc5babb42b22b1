#include "client/reconcile/stages.hpp"

namespace skills {
namespace {

Edits editsFor(const PlannedPlugin& planned, const Placement& placement) {
  const bool askedFor = placement.isSkill() && planned.askedFor.contains(placement.name);
  if (planned.edits == Edits::Replace) {
    // `add` replaces only what it brings.
    return planned.wasRead && (askedFor || !placement.isSkill()) ? Edits::Replace : Edits::Keep;
  }
  return askedFor && !planned.wasRead ? Edits::Restore : planned.edits;
}

}  // namespace

Wanted layOut(Workspace& workspace, const Target& target) {
  Wanted wanted;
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
    if (planned.edits == Edits::Keep && workspace.state().behind.contains(planned.id)) {
      // Such a change does not bring the files up to the lock, and the records must go on saying so.
      installation.provenance = workspace.installer().find(planned.id)->provenance;
    }
    wanted.put.push_back({std::move(installation), planned.edits});
  }
  return wanted;
}

}  // namespace skills
