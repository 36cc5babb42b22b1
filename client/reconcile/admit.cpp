#include <fmt/format.h>

#include <algorithm>

#include "client/parts/part_kind.hpp"
#include "client/parts/server.hpp"
#include "client/reconcile/stages.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Whether the plan puts something of the plugin where an agent will load it.
bool arrives(const PlannedPlugin& planned, const LockedPlugin& plugin) {
  const auto isWritten = [](const PlannedPlace& place) {
    return !place.parked &&
           (place.action == PlannedPlace::Action::Copy || place.action == PlannedPlace::Action::Link);
  };
  const auto isServer = [&](const PlannedPart& part) {
    return part.name.starts_with("hook ") || std::ranges::any_of(plugin.servers(), [&](const Part& server) {
             return kindOf(server).label(server) == part.name;
           });
  };
  return !planned.missing.empty() || std::ranges::any_of(planned.parts, [&](const PlannedPart& part) {
    return std::ranges::any_of(part.places, isWritten) ||
           (part.change != PartChange::Unchanged && part.change != PartChange::Dropped && isServer(part));
  });
}

Error needsForce(const Plan& plan, const Environment& environment) {
  std::vector<std::string> places;
  for (const OccupiedPlace& place : plan.occupied) {
    if (place.needsConsent) {
      places.push_back(fmt::format("{} {}", environment.display(place.path), place.reason));
    }
  }
  return {ExitCode::Refused, join(places, "; "),
          "pass `--force` to overwrite what is there, which keeps a backup, or move it away"};
}

}  // namespace

/// A lock's own word on trust counts for nothing, so the marketplace is looked up.
bool Admission::hasRegistry(const LockedPlugin& plugin) {
  const KnownMarketplace* known =
      plugin.source.kind->hasVersions ? session_.sources().marketplaceOf(plugin.source) : nullptr;
  return known != nullptr && known->trust == Trust::Signed &&
         known->origin != KnownMarketplace::Origin::Starter;
}

void Admission::checkPolicy(const LockedPlugin& plugin) {
  const Policy& policy = session_.policy();
  if (policy.empty()) {
    return;
  }
  if (const KnownMarketplace* known = session_.sources().marketplaceOf(plugin.source)) {
    const bool isStarter = known->origin == KnownMarketplace::Origin::Starter;
    policy.permit(isStarter ? starterMarketplace : known->spec.source, known->trust, session_.environment);
  } else {
    policy.permit(plugin.source.identity(), Trust::Local, session_.environment);
  }
  if (const std::string file = policy.requiresSignatures(); plugin.patch && !file.empty()) {
    throw Error(
        ExitCode::Refused,
        fmt::format("the patch of {} is barred by policy: it is not signed, and {} sets signedOnly",
                    plugin.id, file),
        fmt::format("drop it with `skills patch {} --remove`, and publish the change to your registry",
                    shellQuote(plugin.id)));
  }
  if (!plugin.pin.resolved.empty()) {
    policy.permit(plugin.pin.resolved, Trust::Commit, session_.environment);
  }
}

/// `add` is how a person accepts new access, so the policy is about the other ways to a new version.
void Admission::checkAccess(const PlannedPlugin& planned, const LockedPlugin& plugin) {
  if (!planned.wasRead || planned.newAccess.empty()) {
    return;
  }
  const bool upgrades = request_.holdsBack || (request_.edits != Edits::Replace && planned.before &&
                                               planned.before->pin != plugin.pin);
  const std::string file = upgrades ? session_.policy().barsNewAccess() : "";
  if (request_.refusesNewAccess || !file.empty()) {
    const char* flag = session_.scopeFiles().areGlobal() ? " -g" : "";
    throw Error(ExitCode::Refused,
                fmt::format("{} is held back{}, because its new version has new access:\n  {}", plugin.id,
                            file.empty() ? "" : " by noNewAccess in " + file,
                            join(describeAccess(planned.newAccess, 10), "\n  ")),
                fmt::format("read `skills diff --upstream{}`; to accept it, run `skills {}{}`", flag,
                            file.empty() ? "update " + shellQuote(plugin.id) : addCommandOf(plugin), flag));
  }
}

/// Returns whether the registry answered.
bool Admission::checkWithRegistry(const LockedPlugin& plugin) {
  const std::string release = fmt::format("{} {}", plugin.id, plugin.pin.version);
  if (!statuses_.contains(release + plugin.pin.digest)) {
    statuses_.emplace(release + plugin.pin.digest, session_.sources().revocation(plugin.source, plugin.pin));
  }
  const RevocationStatus& status = statuses_.at(release + plugin.pin.digest);
  if (status.reason) {
    throw Error(ExitCode::Refused, fmt::format("{} is revoked: {}", release, *status.reason),
                fmt::format("move to another version with `skills update {0}`, or `skills remove {0}`",
                            shellQuote(plugin.id)));
  }
  if (session_.policy().limitsReleaseAge()) {
    for (const Release& each : session_.sources().releases(plugin.source)) {
      const std::string objection = session_.policy().objectionToAge(each, currentTime());
      if (each.pin.version == plugin.pin.version && !objection.empty()) {
        throw Error(ExitCode::Refused, fmt::format("{} {}", release, objection),
                    "wait until then, or lock an older version");
      }
    }
  }
  return status.checkedOnline;
}

void Admission::check(const PlannedPlugin& planned, std::vector<std::string>& warnings) {
  if (!planned.after) {
    return;
  }
  const LockedPlugin& plugin = *planned.after;
  const bool writes = arrives(planned, plugin);
  // What is barred can still be turned off and removed.
  if (writes || planned.edits != Edits::Keep) {
    checkPolicy(plugin);
  }
  checkAccess(planned, plugin);
  if (writes && hasRegistry(plugin) && !checkWithRegistry(plugin)) {
    const std::string cause = fmt::format("{} could not be asked whether {} {} is revoked",
                                          plugin.source.marketplace, plugin.name, plugin.pin.version);
    if (const std::string file = session_.policy().requiresRevocationCheck(); !file.empty()) {
      throw Error(ExitCode::Refused, fmt::format("{}, which the policy in {} requires", cause, file),
                  "try again when the registry can be reached");
    }
    warnings.push_back(cause + (planned.wasRead ? "" : "; it is restored by its locked digest"));
  }
  if (const std::string file = session_.policy().barsHooks();
      !file.empty() && !planned.unaskedHooks.empty()) {
    throw Error(ExitCode::Refused,
                fmt::format("{} is barred by policy: {} sets allowHooks to false, and it would run:\n  {}",
                            plugin.id, file, join(planned.unaskedHooks, "\n  ")),
                fmt::format("`skills {}`, without --link, installs it with its hooks withheld",
                            addCommandOf(plugin)));
  }
  if (!planned.hiddenText.empty() && !request_.force) {
    throw Error(ExitCode::Refused,
                fmt::format("{} holds text that agents read and people cannot see:\n  {}", plugin.id,
                            join(planned.hiddenText, "\n  ")),
                "tell its author; if you have checked it and trust it, repeat with --force");
  }
}

void Admission::prefetchRegistries(const Plan& plan) {
  std::vector<Source> sources;
  for (const PlannedPlugin& planned : plan.plugins) {
    if (statuses_.empty() && planned.after && !planned.wasRead && arrives(planned, *planned.after) &&
        hasRegistry(*planned.after)) {
      sources.push_back(planned.after->source);
    }
  }
  session_.sources().prefetch(sources);
}

void Admission::refuse(const Plan& plan, Target& target) {
  prefetchRegistries(plan);
  std::vector<std::string> warnings;
  for (const PlannedPlugin& planned : plan.plugins) {
    target.attempt(planned.id, [&] { check(planned, warnings); });
  }
}

std::optional<AdmittedPlan> Admission::admit(Plan& plan) {
  prefetchRegistries(plan);
  for (const PlannedPlugin& planned : plan.plugins) {
    check(planned, plan.warnings);
  }
  const bool asks = session_.mayAsk() && !session_.dryRun;
  const bool overwrites = plan.needsConsent() && !request_.force && !request_.overwrites;
  if (overwrites && !asks) {
    throw needsForce(plan, session_.environment);
  }
  session_.show(plan);
  if (session_.dryRun) {
    return std::nullopt;
  }
  const char* question = plan.undoes  ? "Put these back as they were?"
                         : overwrites ? "Overwrite those places? A backup is kept."
                                      : "Go ahead?";
  if (asks && plan.changesAnything && !session_.user.confirm(question, !overwrites)) {
    throw Error(ExitCode::Failed, "you declined, so nothing was changed",
                "run the command again to change your mind");
  }
  return AdmittedPlan(plan);
}

}  // namespace skills
