#include "client/installer/plan/planning.hpp"

namespace skills {
namespace {

bool inProject(const Displacer& displacer) {
  return displacer.planning.context.scope.isProject();
}

void listAsOccupied(const Displacer& displacer, const Place& place, const char* reason, bool asks) {
  displacer.planning.plan.occupied.push_back({place.path, reason, asks});
}

/// For what the records do not name. Returns whether it is the user's work.
bool judgeStranger(const Displacer& displacer, const Place& place, const PlaceScan& entry) {
  const bool holdsNothing =
      entry.kind == FileKind::Missing || (entry.kind == FileKind::Folder && listFolder(place.real).empty());
  if (holdsNothing || (displacer.content != nullptr && displacer.content->matches(entry))) {
    return false;
  }
  const bool installs = displacer.edits == Edits::Replace || displacer.edits == Edits::Restore;
  listAsOccupied(displacer, place, "was not installed by skills", !(installs && inProject(displacer)));
  return true;
}

/// For a place of ours that is not as installed. Returns whether it is the user's work.
bool judgeEdits(const Displacer& displacer, const PlaceFinding& held, bool removes) {
  if (displacer.isMove) {
    return false;
  }
  if (const PartContent* content = displacer.content) {
    if (!held.base && content->matches(*held.content) && !content->leavesEdits()) {
      return false;  // Another tool's copy of the very version that is wanted.
    }
    const bool livesOn = !removes || content->isMerged() || displacer.item->linked;
    if (livesOn && !displacer.item->places.empty() && content->carriesEditsOf(held)) {
      return true;
    }
  }
  listAsOccupied(displacer, held.place, held.base ? "was edited" : "may have been edited",
                 !removes && displacer.edits == Edits::Replace && !inProject(displacer));
  return true;
}

}  // namespace

void addDisplacingStep(const Displacer& displacer, const Place& place, Step step) {
  using Condition = PlaceFinding::Condition;
  Planning& planning = displacer.planning;
  requireInsideProject(planning.context, place.path, place.real, planning.plan.force, planning.plan.records);
  const PlaceScan& entry = planning.survey.scan(place.real);
  if (entry.failure) {
    throw Error(*entry.failure);
  }
  step.path = place.real;
  step.before = occupantOf(entry);
  const PlaceFinding* held = planning.heldAt(place);
  if (held == nullptr) {
    step.before.isUserWork = judgeStranger(displacer, place, entry);
  } else if (held->condition == Condition::Edited || held->condition == Condition::WrongKind) {
    step.before.isUserWork = judgeEdits(displacer, *held, step.kind == StepKind::Removal);
  } else if ((held->condition == Condition::Intact || held->condition == Condition::Outdated) &&
             !held->isLink()) {
    step.before.version = entry.digest;
  }
  planning.plan.steps.push_back(std::move(step));
}

}  // namespace skills
