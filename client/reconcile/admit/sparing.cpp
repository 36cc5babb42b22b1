#include "client/reconcile/admit/sparing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/installer/landing.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"
#include "support/files/files.hpp"
#include "support/process/checkout.hpp"

namespace skills {
namespace {

/// By the path of each step that has any: the files that git tracks there.
std::map<Path, std::vector<Path>> trackedBySteps(const Workspace& workspace, const Plan& plan) {
  const Path& root = workspace.scope().root;
  std::set<Path> paths;
  std::set<std::string> tops;
  for (const Step& step : plan.steps) {
    if (isWithin(step.path, root)) {
      paths.insert(step.path);
      tops.emplace(step.path.relativeTo(root).parts().front());
    }
  }
  return trackedAt(paths, tops, root, workspace.session().environment);
}

/// The first of the files at or below `place` that the plan leaves with other bytes, or null.
const Path* findChanged(const Landing& landing, const Path& place, const std::vector<Path>& files) {
  const FileTree after = landing.filesAt(place, [](const RelativePath&) { return true; });
  return findIf(files, [&](const Path& file) {
    const TreeFile* next = findFile(after, file == place ? file.fileName() : file.relativeTo(place).string());
    const bool isThere = statusOf(file).kind == FileKind::File;
    return isThere != (next != nullptr) || (isThere && next->content.digest() != Digest::of(readFile(file)));
  });
}

/// The paths that the plan changes for the plugin.
std::vector<Path> changedPathsOf(const PlannedPlugin& planned) {
  std::vector<Path> paths;
  for (const PlannedPart& part : planned.parts) {
    if (part.places.empty() && !part.isSkill() && part.change != PartChange::Unchanged) {
      paths.push_back(part.path);
    }
    for (const PlannedPlace& place : part.places) {
      if (place.action != PlannedPlace::Action::Keep) {
        paths.push_back(place.path);
      }
    }
  }
  return paths;
}

void passOverSteps(const std::map<Path, std::vector<Path>>& tracked, const Request& request,
                   const Environment& environment, Plan& plan) {
  std::erase_if(plan.steps, [&](const Step& step) {
    // What a branch has committed in a plugin's place is no longer ours.
    const bool goes =
        tracked.contains(step.path) &&
        (step.kind == StepKind::Settings || (step.kind == StepKind::Removal && !request.isPersonal));
    if (goes) {
      std::erase_if(plan.occupied,
                    [&](const OccupiedPlace& each) { return resolveLinks(each.path) == step.path; });
    }
    if (goes && step.kind == StepKind::Settings) {
      plan.warnings.push_back(fmt::format("git tracks {}, so its {} is left to `skills install`",
                                          environment.display(step.path), step.keys.front().setting.label));
    }
    return goes;
  });
}

}  // namespace

std::map<Path, std::vector<Path>> trackedAt(const std::set<Path>& paths, const std::set<std::string>& tops,
                                            const Path& root, const Environment& environment) {
  std::vector<std::string> arguments{"--literal-pathspecs", "ls-files", "-z", "--"};
  append(arguments, tops);
  std::map<Path, std::vector<Path>> tracked;
  for (const std::string& name :
       tops.empty() ? std::vector<std::string>() : askGitForList(root, environment, arguments)) {
    for (Path path = root / name; path != root; path = path.parent()) {
      if (paths.contains(path)) {
        tracked[path].push_back(root / name);
      }
    }
  }
  return tracked;
}

void spareTrackedFiles(Workspace& workspace, const Request& request, Plan& plan, Target& target) {
  const Environment& environment = workspace.session().environment;
  const std::map<Path, std::vector<Path>> tracked = trackedBySteps(workspace, plan);
  passOverSteps(tracked, request, environment, plan);
  const Landing landing = workspace.installer().landingOf(plan);
  const auto check = [&](const std::string& id, const Path& path) {
    const auto files = tracked.find(resolveLinks(path.parent()) / path.fileName());
    const bool isWritten = files != tracked.end() && landing.writes(files->first);
    if (const Path* file = isWritten ? findChanged(landing, files->first, files->second) : nullptr) {
      throw Error(ExitCode::Refused,
                  fmt::format("this would change {}, which git tracks", environment.display(*file)),
                  workspace.unchosen().contains(id)
                      ? "run `skills install`, which says how to take a profile's files out of git"
                  : request.isPersonal ? "leave out --local, or take that file out of git"
                                       : "run `skills install`");
    }
    const OccupiedPlace* occupied = findIf(
        plan.occupied, [&](const OccupiedPlace& each) { return each.path == path && !each.holdsOnlyCaches; });
    if (occupied != nullptr && request.isUnattended) {
      throw Error(ExitCode::Refused, fmt::format("{} {}", environment.display(path), occupied->reason),
                  "`skills install` sets that aside, and keeps a backup");
    }
  };
  for (const PlannedPlugin& planned : plan.plugins) {
    target.attempt(planned.id, [&] {
      for (const Path& path : changedPathsOf(planned)) {
        check(planned.id, path);
      }
    });
  }
}

}  // namespace skills
