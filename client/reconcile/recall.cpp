#include "client/reconcile/recall.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "client/reconcile/releases.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/origin.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

class Recalling {
 public:
  Recalling(Session& session, bool isOn) : flag_(session.isRecalling), before_(std::exchange(flag_, isOn)) {}
  Recalling(const Recalling&) = delete;
  Recalling& operator=(const Recalling&) = delete;
  ~Recalling() { flag_ = before_; }

 private:
  bool& flag_;
  bool before_;
};

/// By id, such as "kit@acme 1.0.0 is revoked (leaks tokens)".
std::map<std::string, std::string> findRevoked(const Workspace& workspace, bool asks,
                                               std::vector<std::string>* unanswered = nullptr) {
  Session& session = workspace.session();
  const Recalling recalling(session, asks);
  if (asks) {
    session.sources().prefetch(signedSourcesOf(workspace));
  }
  std::map<std::string, std::string> found;
  for (const LockedPlugin* plugin : pluginsOnDisk(workspace)) {
    const auto [reason, wasAnswered] = revocationStatusOf(session, *plugin, asks);
    if (asks && !wasAnswered && !reason && unanswered != nullptr) {
      unanswered->push_back(plugin->id);
    }
    if (reason) {
      found[plugin->id] =
          printableLine(fmt::format("{} {} is revoked ({})", plugin->id, plugin->revision(), *reason));
    }
  }
  return found;
}

void moveToSafety(Session& session, const Scope& scope, const RecallOptions& options,
                  std::vector<std::string>& sentences) {
  Workspace workspace(session, scope, Installer::Access::Write);
  const auto revoked = findRevoked(workspace, false);
  const auto canMove = [&](const LockedPlugin* plugin) {
    return revoked.contains(plugin->id) && revocationStatusOf(session, *plugin, false).reason &&
           newestAllowed(session, wantedSource(session, *plugin), plugin) != nullptr;
  };
  try {
    const auto plugins = filtered(workspace.state().pointers(), canMove);
    if (plugins.empty()) {
      return;
    }
    const Reconciled result =
        reconcile(workspace, {.summary = "recall",
                              .selections = selectUpdates(workspace, plugins, false, Edits::Merge, {}),
                              .edits = Edits::Merge,
                              .onConflict = OnConflict::Theirs,
                              .holdsBack = true,
                              .refusesNewAccess = options.refusesNewAccess,
                              .keepsGoing = true});
    if (options.onApplied) {
      options.onApplied(result);
    }
    for (const PlannedPlugin& planned : result.plan.plugins) {
      if (revoked.contains(planned.id) && planned.after && planned.before &&
          planned.before->pin != planned.after->pin) {
        const bool wasEdited = contains(mapped(planned.parts, &PlannedPart::change), PartChange::Merged);
        sentences.push_back(
            fmt::format("{}, so it moved to {}{}", revoked.at(planned.id), planned.after->revision(),
                        wasEdited ? ", and an edit that conflicts with that is only in the backup" : ""));
      }
    }
    for (const HeldBackPlugin& held : result.plan.heldBack) {
      session.user.warn(held.reason.what());
    }
  } catch (const Error& error) {
    session.user.warn(error.what());  // What cannot move is taken out.
  }
}

}  // namespace

std::vector<const LockedPlugin*> pluginsOnDisk(const Workspace& workspace) {
  const State& state = workspace.state();
  auto plugins = mapped(state.plugins, [&](const LockedPlugin& plugin) { return &state.installed(plugin); });
  append(plugins, mapped(state.leftovers, [](const LockedPlugin& plugin) { return &plugin; }));
  return plugins;
}

std::vector<Source> signedSourcesOf(const Workspace& workspace) {
  return mapped(filtered(pluginsOnDisk(workspace),
                         [](const LockedPlugin* plugin) { return plugin->trust == Trust::Signed; }),
                &LockedPlugin::source);
}

bool isWithinReach(Workspace& workspace, const LockedPlugin& plugin) {
  const Installation laid = workspace.layOut(plugin);
  return std::ranges::any_of(laid.settings,
                             [&](const Setting& setting) { return workspace.holds(setting); }) ||
         std::ranges::any_of(laid.placements, [&](const Placement& placement) {
           return std::ranges::any_of(
               workspace.installer().inspect(laid, placement),
               [](const PlaceReport& place) { return place.state != PlaceReport::State::Missing; });
         });
}

RevocationStatus revocationStatusOf(Session& session, const LockedPlugin& plugin, bool asks) {
  if (!plugin.source.kind->hasVersions) {
    return {};
  }
  const PluginOrigin origin = originOf(session, plugin);
  if (origin.fingerprint.empty()) {
    return {.checkedOnline = plugin.trust != Trust::Signed || origin.trust == Trust::Signed};
  }
  RevocationStatus status{.checkedOnline = false};
  try {
    status = asks ? session.sources().revocation(plugin.source, plugin.pin) : status;
  } catch (const Error&) {
    status.checkedOnline = false;
  }
  status.reason = status.reason ? status.reason : knownRevocation(origin, session.environment);
  return status;
}

bool knowsOfRevoked(const Workspace& workspace) {
  return !findRevoked(workspace, false).empty();
}

std::vector<std::string> recall(Session& session, const Scope& scope, const RecallOptions& options) {
  std::vector<std::string> sentences;
  // Most checks find nothing, and must keep no other command waiting.
  if (session.dryRun ||
      findRevoked(Workspace(session, scope, Installer::Access::Read, Workspace::Conflicts::Accept),
                  options.asksRegistries, options.unanswered)
          .empty()) {
    return sentences;
  }
  if (options.mayMove) {
    moveToSafety(session, scope, options, sentences);
  }
  Workspace workspace(session, scope, Installer::Access::Write);
  const auto revoked = findRevoked(workspace, false);
  Request request{.summary = "recall", .frozen = true};
  for (const LockedPlugin* plugin : pluginsOnDisk(workspace)) {
    if (revoked.contains(plugin->id) && isWithinReach(workspace, *plugin)) {
      request.recalled.push_back(plugin->id);
      sentences.push_back(revoked.at(plugin->id) + ", so it was taken out");
    }
  }
  if (!request.recalled.empty()) {
    const Reconciled result = reconcile(workspace, request);
    if (options.onApplied) {
      options.onApplied(result);
    } else if (!result.applied.backups.empty()) {
      sentences.back() += ", and `skills history` shows where your edits are kept";
    }
  }
  return sentences;
}

}  // namespace skills
