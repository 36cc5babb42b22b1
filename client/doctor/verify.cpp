#include <fmt/format.h>

#include "client/doctor/checks.hpp"
#include "client/reconcile/patches.hpp"
#include "client/reconcile/stages.hpp"
#include "support/collections.hpp"
#include "support/process/checkout.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t mostFilesNamed = 10;

void comparePlace(const LockedPlugin& plugin, const PlaceReport& place, const Environment& environment,
                  Verification& result) {
  if (place.state != PlaceReport::State::Intact && place.state != PlaceReport::State::Source) {
    const std::string details =
        place.state == PlaceReport::State::Edited ? describeEdits(place, environment) : place.problem;
    result.mismatches.push_back(
        {plugin.id, place.path,
         fmt::format("is {}{}{}", describe(place.state), details.empty() ? "" : ": ", details)});
  }
  if (!place.localFiles.empty()) {
    result.mismatches.push_back(
        {plugin.id, place.path, "has added files: " + foldedList(place.localFiles, mostFilesNamed), true});
  }
  if (place.lacksModes) {
    result.notes.push_back(
        fmt::format("Git has lost an executable bit in {}; `skills install` sets it again.",
                    environment.display(place.path)));
  }
}

void compareAccess(Workspace& workspace, const LockedPlugin& plugin, const std::map<Digest, Path>& intact,
                   Verification& result) {
  try {
    requireAccessAsLocked(plugin, [&](const Digest& digest) {
      return intact.contains(digest) ? std::make_shared<const FileTree>(
                                           workspace.installer().filesAt(intact.at(digest), {}, digest))
                                     : nullptr;
    });
  } catch (const Error& error) {
    result.mismatches.push_back({plugin.id, {}, error.what()});
  }
}

void compareWithDisk(Workspace& workspace, const LockedPlugin& plugin, Verification& result) {
  const Installation installation = workspace.layOut(plugin);
  const Environment& environment = workspace.session().environment;
  PlaceInspector inspector(workspace, plugin);
  std::map<Digest, Path> intact;
  for (const Placement& placement : installation.placements) {
    for (const PlaceReport& place : inspector.inspect(installation, placement)) {
      comparePlace(plugin, place, environment, result);
      if (place.state == PlaceReport::State::Intact && placement.digest) {
        intact.emplace(*placement.digest, place.path);
      }
    }
  }
  // What this machine has installed was checked then.
  if (workspace.state().unrecorded.contains(plugin.id)) {
    compareAccess(workspace, plugin, intact, result);
  }
  for (const Path& file : filesMarkedByPatch(workspace, plugin)) {
    result.mismatches.push_back({plugin.id, file, "has conflict markers, which its patch holds too"});
  }
  for (const Setting& setting : installation.settings) {
    if (workspace.holds(setting)) {
      continue;
    }
    // No commit can bring what lies in the home folder.
    if (workspace.state().unrecorded.contains(plugin.id) && !isWithin(setting.file, workspace.scope().root)) {
      result.notes.push_back(fmt::format("Not checked: the {}, which `skills install` writes to {}.",
                                         setting.label, environment.display(setting.file)));
    } else {
      result.mismatches.push_back({plugin.id, setting.file, "does not hold the recorded " + setting.label});
    }
  }
}

}  // namespace

std::vector<PlaceReport> PlaceInspector::inspect(const Installation& installation,
                                                 const Placement& placement) {
  const auto lacksItsVersion = [](const PlaceReport& place) {
    return (place.state == PlaceReport::State::Edited && place.changes.empty()) ||
           (place.state == PlaceReport::State::Outdated && !place.localFiles.empty());
  };
  std::vector<PlaceReport> places = workspace_.installer().inspect(installation, placement, fetched_);
  if (!hasFetched_ && std::ranges::any_of(places, lacksItsVersion)) {
    hasFetched_ = true;
    try {
      workspace_.session().sources().expect(Demand::Extent::SomeSkills, {&plugin_});
      restorePlugin(workspace_.session(), plugin_, fetched_);
    } catch (const Error& error) {
      failure_ = error.what();
    }
    places = workspace_.installer().inspect(installation, placement, fetched_);
  }
  for (PlaceReport& place : places) {
    if (place.state == PlaceReport::State::Edited && place.changes.empty()) {
      place.problem = failure_;
    }
  }
  return places;
}

std::string describeEdits(const PlaceReport& place, const Environment& environment) {
  if (place.changes.empty()) {
    return "its files cannot be named, as " + place.problem;
  }
  const auto pathsOf = [](const std::vector<FileDifference>& changes) {
    return mapped(changes, &FileDifference::path);
  };
  const auto lost = pathsOf(filtered(
      place.changes, [](const FileDifference& each) { return each.kind == FileDifference::Kind::Removed; }));
  // In a folder that git does not track, nothing is lost by being ignored.
  const auto hidden = lost.empty() || trackedFiles(place.path, environment).empty()
                          ? std::vector<std::string>()
                          : ignoredAmong(place.path, lost, environment);
  return foldedList(pathsOf(place.changes), mostFilesNamed) +
         (place.markedFiles.empty() ? ""
                                    : "; there are conflict markers in " + join(place.markedFiles, ", ")) +
         (hidden.empty()
              ? ""
              : fmt::format("; .gitignore hides {}, which its author must commit with `git add --force`",
                            foldedList(hidden, mostFilesNamed)));
}

Verification verify(Workspace& workspace) {
  Verification result;
  for (const LockedPlugin& plugin : workspace.plugins()) {
    if (plugin.owner == Owner::Us) {
      compareWithDisk(workspace, plugin, result);
      result.skills += plugin.skills().size();
    }
  }
  for (const LockedPlugin& plugin : workspace.state().leftovers) {
    result.mismatches.push_back(
        {plugin.id, {}, plugin.id + " is still installed, but no longer in skills.lock"});
  }
  for (std::string& disagreement : findDisagreements(workspace)) {
    result.mismatches.push_back({.message = std::move(disagreement)});
  }
  return result;
}

}  // namespace skills
