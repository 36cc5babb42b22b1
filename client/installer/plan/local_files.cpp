#include "client/installer/plan/planning.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// Empty if the copy that holds it ends.
Path nextPlaceOf(const Path& entry, const std::vector<FolderMove>& moves) {
  const FolderMove* move = findIf(moves, [&](const FolderMove& each) { return isWithin(entry, each.from); });
  return move == nullptr ? entry : move->to.empty() ? Path() : move->to / entry.relativeTo(move->from);
}

bool handOn(const Path& entry, Plan& plan) {
  const Path place = nextPlaceOf(entry, plan.moves);
  Step* heir = findIf(plan.steps, [&](const Step& step) {
    return !place.empty() && isWithin(place, step.path) &&
           (step.kind == StepKind::Folder ||
            (step.kind == StepKind::Copy && statusOf(step.origin).kind == FileKind::Folder));
  });
  if (heir == nullptr) {
    return false;
  }
  const std::string name = place.relativeTo(heir->path).string();
  const bool isTaken =
      heir->files ? collidesWith(*heir->files, name) : statusOf(heir->origin / name).exists();
  return !isTaken && heir->carried.emplace(name, entry).second;
}

}  // namespace

void keepLocalFiles(Survey& survey, Plan& plan) {
  for (Step& step : plan.steps) {
    if (step.before.kind != FileKind::Folder) {
      continue;
    }
    for (const LocalEntry& local : survey.scan(step.path).locals) {
      if (handOn(step.path / local.name, plan)) {
        step.before.handedOn.push_back(local.name);
      } else if (local.files > 0 && !step.before.isUserWork) {
        step.before.isUserWork = true;
        plan.occupied.push_back({step.path, "has files of its own"});
      }
    }
  }
}

}  // namespace skills
