#include <fmt/format.h>

#include "client/doctor/checks.hpp"
#include "client/parts/entries.hpp"
#include "client/reconcile/admit/admission.hpp"
#include "client/reconcile/fetch/patches.hpp"
#include "client/reconcile/fetch/pinned.hpp"
#include "client/reconcile/review/triggers.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/agreement.hpp"
#include "client/workspace/origin.hpp"
#include "client/workspace/reviews.hpp"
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

/// A lock and the files beside it can be altered together, but a signed release cannot.
void compareWithSigned(const LockedPlugin& plugin, const Policy& policy, PlaceInspector& inspector,
                       Verification& result) {
  const LockedPlugin* rendered = inspector.rendered();
  if (rendered == nullptr && !inspector.sawTampering()) {
    result.notes.push_back(
        fmt::format("Not compared with its signed release: {} ({}).", plugin.id, inspector.failure()));
  } else if (rendered == nullptr) {
    result.mismatches.push_back({plugin.id, {}, inspector.failure()});
  } else if (!haveSameNotes(plugin, *rendered) && plugin.outputs.renderer == rendererNumber) {
    result.mismatches.push_back(
        {plugin.id,
         {},
         fmt::format("the lock notes files of {} that its signed release does not give", plugin.id)});
  } else if (!haveSameNotes(plugin, *rendered) && !policy.requiresSignatures().empty()) {
    result.mismatches.push_back(
        {.plugin = plugin.id,
         .message = fmt::format("another version of skills rendered the files of {}, so they cannot be shown "
                                "to be signed, and {} sets signedOnly",
                                plugin.id, policy.requiresSignatures()),
         .hint = fmt::format("run `skills update {}` with this version, and commit the result",
                             shellQuote(plugin.id))});
  } else if (!haveSameNotes(plugin, *rendered)) {
    result.notes.push_back(fmt::format(
        "Not compared with its signed release: {} (another version of skills rendered its files).",
        plugin.id));
  }
}

void checkStanding(Workspace& workspace, const LockedPlugin& plugin, Verification& result) {
  Session& session = workspace.session();
  if (const auto bar = findBar(workspace, plugin)) {
    result.mismatches.push_back({.plugin = plugin.id, .message = bar->what(), .hint = bar->hint()});
  }
  if (originOf(session, plugin).fingerprint.empty()) {
    return;
  }
  const std::string release = plugin.id + " " + plugin.pin.version;
  RevocationStatus status{knownRevocation(originOf(session, plugin), session.environment), false};
  try {
    status = session.sources().revocation(plugin.source, plugin.pin);
  } catch (const Error& error) {
    if (error.code() == ExitCode::Unverified) {
      result.mismatches.push_back({.plugin = plugin.id, .message = error.what(), .hint = error.hint()});
    }
  }
  if (status.reason) {
    result.mismatches.push_back(
        {.plugin = plugin.id,
         .message = fmt::format("{} is revoked: {}", release, *status.reason),
         .hint = fmt::format("move to another version with `skills update {0}{1}`, or `skills remove {0}{1}`",
                             shellQuote(plugin.id), scopeFlag(workspace))});
  } else if (const std::string file = session.policy().requiresRevocationCheck();
             !status.checkedOnline && !file.empty()) {
    result.mismatches.push_back(
        {.plugin = plugin.id,
         .message = fmt::format("whether {} is revoked could not be asked, which the policy in {} requires",
                                release, file),
         .hint = "try again when the registry can be reached"});
  } else if (!status.checkedOnline) {
    result.notes.push_back(fmt::format(
        "The registry of {} was not asked, so only the revocations that this machine knows of were checked.",
        release));
  }
}

void compareWithDisk(Workspace& workspace, const LockedPlugin& plugin, Verification& result) {
  const Installation installation = workspace.layOut(plugin);
  const Environment& environment = workspace.session().environment;
  PlaceInspector inspector(workspace, plugin);

  for (const Placement& placement : installation.placements) {
    for (const PlaceReport& place : inspector.inspect(installation, placement)) {
      comparePlace(plugin, place, environment, result);
    }
  }
  if (plugin.trust == Trust::Signed && !plugin.outputs.isRendered()) {
    compareWithSigned(plugin, workspace.session().policy(), inspector, result);
  }
  for (const Path& file : filesMarkedByPatch(workspace, plugin)) {
    result.mismatches.push_back({plugin.id, file, "has conflict markers, which its patch holds too"});
  }
  for (const Setting& block : lackedBlocks(plugin, workspace.scope(), environment)) {
    result.mismatches.push_back({plugin.id, block.file, "does not hold the locked " + block.label});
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
      result.mismatches.push_back(
          {plugin.id, setting.file,
           (setting.label.starts_with("your ") ? "does not hold " : "does not hold the recorded ") +
               setting.label});
    }
  }
}

}  // namespace

const LockedPlugin* PlaceInspector::rendered() {
  if (!std::exchange(hasFetched_, true)) {
    try {
      workspace_.session().sources().expect(Demand::Extent::SomeSkills, {&plugin_});
      rendered_ = restorePlugin(workspace_.session(), workspace_.scope(), plugin_, fetched_);
    } catch (const Error& error) {
      failure_ = error.what();
      sawTampering_ = error.code() == ExitCode::Unverified;
    }
  }
  return rendered_ ? &*rendered_ : nullptr;
}

std::vector<PlaceReport> PlaceInspector::inspect(const Installation& installation,
                                                 const Placement& placement) {
  using State = PlaceReport::State;
  const auto lacksItsVersion = [](const PlaceReport& place) {
    return (place.state == State::Edited && place.changes.empty()) ||
           (place.state == State::Outdated && !place.localFiles.empty());
  };
  Installer& installer = workspace_.installer();
  std::vector<PlaceReport> places = installer.inspect(installation, placement, fetched_);
  if (!hasFetched_ && std::ranges::any_of(places, lacksItsVersion)) {
    rendered();
    places = installer.inspect(installation, placement, fetched_);
  }
  if (rendered_ && !plugin_.outputs.isRendered()) {
    const Installation today = workspace_.layOut(*rendered_);
    for (const Placement& each :
         filtered(today.placements, [&](const Placement& one) { return one.key() == placement.key(); })) {
      for (PlaceReport& anew : installer.inspect(today, each, fetched_)) {
        PlaceReport* place = findIf(places, [&](const PlaceReport& one) { return one.path == anew.path; });
        if (place != nullptr && anew.state == State::Intact) {
          *place = std::move(anew);
        }
      }
    }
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

std::optional<Error> findBar(Workspace& workspace, const LockedPlugin& plugin) {
  Session& session = workspace.session();
  const Policy& policy = session.policy();
  if (policy.empty() || plugin.owner == Owner::OtherTool) {
    return std::nullopt;
  }
  try {
    requirePermitted(originOf(session, plugin), policy, session.environment);
    for (const ReviewRule& rule : policy.reviewRules()) {
      if (!isReviewed(session, plugin, rule)) {
        return lackOfReview(session, plugin, rule);
      }
    }
    if (const std::string file = policy.barsServers();
        !file.empty() && std::ranges::any_of(plugin.servers(), [&](const Part& server) {
          return plugin.outputOf(server).isAgreed() || !workspace.entriesOnDisk(plugin, server).empty();
        })) {
      return Error(
          ExitCode::Refused,
          fmt::format("{} is barred by policy: {} sets allowServers to false, and it has set up a server",
                      plugin.id, file),
          "`skills install` withholds its servers");
    }
    if (!policy.barsHooks().empty()) {
      std::vector<Trigger> triggers = findTriggers(workspace, plugin);
      if (plugin.runsHooks()) {
        triggers.push_back({.standing = Trigger::Standing::Agreed});
      }
      requireNoHooks(policy, plugin, triggers, false);
    }
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

Verification verify(Workspace& workspace) {
  Verification result;
  workspace.session().policy();
  workspace.profileChoice().requireKnown(workspace.profiles());
  workspace.installer().lookAhead();
  for (const std::string& id : missingRequired(workspace)) {
    result.mismatches.push_back(
        {id,
         {},
         id + " is required by this machine's policy, and is not installed for every agent",
         false,
         "run `skills install -g`"});
  }
  std::vector<Source> signedOnes;
  for (const LockedPlugin& plugin : workspace.plugins()) {
    if (plugin.trust == Trust::Signed) {
      signedOnes.push_back(plugin.source);
    }
  }
  if (!signedOnes.empty()) {
    workspace.session().sources().prefetch(signedOnes);
  }
  for (const LockedPlugin& plugin : workspace.plugins()) {
    checkStanding(workspace, plugin, result);
    if (workspace.doesWithout(plugin)) {
      result.notes.push_back(
          plugin.id + (workspace.isUnchosen(plugin.id) ? " is in no chosen profile" : " is off for you") +
          " and not installed, so it was not compared");
    } else if (workspace.unchosen().contains(plugin.id) && workspace.isLaidOutOtherwise(plugin)) {
      result.mismatches.push_back({.plugin = plugin.id,
                                   .message = plugin.id + " is not as the chosen profiles have it",
                                   .hint = fmt::format("run `skills install{}`", scopeFlag(workspace))});
    } else if (plugin.isLocked()) {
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
