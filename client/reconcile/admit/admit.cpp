#include <fmt/format.h>

#include <algorithm>

#include "client/parts/hints.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/servers/server.hpp"
#include "client/reconcile/admit/admission.hpp"
#include "client/reconcile/plan/plan.hpp"
#include "client/workspace/origin.hpp"
#include "client/workspace/reviews.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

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

/// What is barred or revoked can still be turned off and removed, and stays while other plugins change.
bool isVouchedFor(const PlannedPlugin& planned) {
  return planned.after && planned.after->owner != Owner::Global &&
         (arrives(planned) || planned.edits != Edits::Keep);
}

}  // namespace

void requireNoHooks(const Policy& policy, const LockedPlugin& plugin, const std::vector<Trigger>& triggers,
                    bool onlyWritten) {
  std::vector<std::string> lines;
  for (const Trigger& trigger : triggers) {
    if (trigger.isHook && (trigger.standing != Trigger::Standing::Guarded || plugin.runsHooks()) &&
        (trigger.isWritten || !onlyWritten)) {
      // An agreed file may only call the launcher, which tells a reader nothing.
      const bool isPublished = trigger.standing != Trigger::Standing::Unagreed && plugin.runsHooks();
      for (const std::string& line : isPublished ? showRuns(plugin, *plugin.hooks()) : trigger.shown) {
        addOnce(lines, line);
      }
    }
  }
  if (const std::string file = policy.barsHooks(); !lines.empty() && !file.empty()) {
    throw Error(ExitCode::Refused,
                fmt::format("{} is barred by policy: {} sets allowHooks to false, and it would run: {}",
                            plugin.id, file, join(lines, "; ")),
                "`skills install` installs it with its hooks withheld");
  }
}

bool Admission::needsRegistry(const PlannedPlugin& planned) {
  return isVouchedFor(planned) && !originOf(session_, *planned.after).fingerprint.empty();
}

/// `add` is how a person accepts new access, so the policy is about the other ways to a new version.
void Admission::checkAccess(const PlannedPlugin& planned, const LockedPlugin& plugin) {
  const bool isAskedFor = !planned.before && plugin.direct;
  if (!planned.wasRead || isAskedFor || planned.review.newAccess.empty()) {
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
                            join(describeAccess(planned.review.newAccess, 10), "\n  ")),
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

void requireUnrequired(Session& session, const std::string& id) {
  if (const std::string file = session.machinePolicy().demands(id); !file.empty()) {
    throw Error(ExitCode::Refused,
                fmt::format("{} is required by {}, so all of it stays, and stays on", id, file),
                "ask whoever keeps that policy");
  }
}

void Admission::checkRequired(const PlannedPlugin& planned) {
  const bool isSwitchedHere = planned.after && planned.after->owner == Owner::Global;
  if (!isSwitchedHere &&
      (!session_.scopeFiles().areGlobal() || !planned.before || contains(request_.recalled, planned.id))) {
    return;
  }
  const std::string id = planned.id.substr(planned.id.starts_with("global:") ? 7 : 0);
  const auto weakens = [](const LockedPlugin& before, const LockedPlugin& after) {
    return (before.direct && !after.direct) || (before.whole && !after.whole) ||
           after.except.size() > before.except.size() || (before.wantsHooks && !after.wantsHooks) ||
           (after.patch && !before.patch) ||
           std::ranges::any_of(before.agents,
                               [&](const std::string& agent) { return !contains(after.agents, agent); }) ||
           std::ranges::any_of(after.parts, [&](const Part& part) {
             const Part* old = before.find(part.kind, part.name);
             return old != nullptr &&
                    (part.disabled.size() > old->disabled.size() ||
                     part.offEvents.size() > old->offEvents.size() || (part.manual && !old->manual));
           });
  };
  if (isSwitchedHere || !planned.after || (planned.before && weakens(*planned.before, *planned.after))) {
    requireUnrequired(session_, id);
  }
}

/// `add` prepares a change for its review, unless the rule is the machine's.
void Admission::checkReviews(const PlannedPlugin& planned, const LockedPlugin& plugin,
                             std::vector<std::string>& warnings) {
  for (const ReviewRule& rule :
       isVouchedFor(planned) ? session_.policy().reviewRules() : std::vector<ReviewRule>()) {
    if (isReviewed(session_, plugin, rule)) {
      continue;
    }
    const Error lack = lackOfReview(session_, plugin, rule);
    if (rule.isMachines || request_.edits != Edits::Replace) {
      throw Error(lack);
    }
    addOnce(warnings, fmt::format("{}; {}", lack.what(), lack.hint()));
  }
}

void Admission::check(const PlannedPlugin& planned, std::vector<std::string>& warnings) {
  checkRequired(planned);
  if (!planned.after) {
    return;
  }
  const LockedPlugin& plugin = *planned.after;
  if (isVouchedFor(planned) && !session_.policy().empty()) {
    requirePermitted(originOf(session_, plugin), session_.policy(), session_.environment);
  }
  checkAccess(planned, plugin);
  if (needsRegistry(planned) && !checkWithRegistry(plugin)) {
    const std::string cause = fmt::format("{} could not be asked whether {} {} is revoked",
                                          plugin.source.marketplace, plugin.name, plugin.pin.version);
    if (const std::string file = session_.policy().requiresRevocationCheck(); !file.empty()) {
      throw Error(ExitCode::Refused, fmt::format("{}, which the policy in {} requires", cause, file),
                  "try again when the registry can be reached");
    }
    warnings.push_back(cause + (planned.wasRead ? "" : "; it is restored by its locked digest"));
  }
  checkReviews(planned, plugin, warnings);
  if (const std::string why = planned.wasRead ? deprecationOf(session_, plugin) : ""; !why.empty()) {
    warnings.push_back(fmt::format("{} is deprecated: {}", plugin.id, why));
  }
  if (!planned.review.triggers.empty()) {
    requireNoHooks(session_.policy(), plugin, planned.review.triggers, true);
  }
  for (const Trigger& trigger : planned.review.triggers) {
    if (trigger.standing == Trigger::Standing::Unagreed) {
      throw Error(
          ExitCode::Refused,
          fmt::format("{} would have your agent run what you have not agreed to, from {}:\n  {}", plugin.id,
                      session_.environment.display(trigger.place), join(trigger.shown, "\n  ")),
          "take that out, or repeat the command on a terminal, where it asks");
    }
  }
  if (!planned.review.hiddenText.empty() && !request_.force) {
    throw Error(ExitCode::Refused,
                fmt::format("{} holds text that agents read and people cannot see:\n  {}", plugin.id,
                            join(planned.review.hiddenText, "\n  ")),
                "tell its author; if you have checked it and trust it, repeat with --force");
  }
}

void Admission::prefetchRegistries(const Plan& plan) {
  std::vector<Source> sources;
  for (const PlannedPlugin& planned : plan.plugins) {
    if (statuses_.empty() && !planned.wasRead && needsRegistry(planned)) {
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
