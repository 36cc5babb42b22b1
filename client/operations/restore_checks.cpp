#include "client/operations/restore_checks.hpp"

#include <fmt/format.h>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A lock's own word on trust counts for nothing, so the marketplace is looked up.
const KnownMarketplace* marketplaceOf(Session& session, const Family& family) {
  if (family.source.kind != Source::Kind::Marketplace) {
    return nullptr;
  }
  return findIf(session.sources().marketplaces(),
                [&](const KnownMarketplace& known) { return known.spec.name == family.source.marketplace; });
}

void requirePermitted(Session& session, const Family& family) {
  const Policy& policy = session.policy();
  if (policy.empty()) {
    return;
  }
  if (const KnownMarketplace* known = marketplaceOf(session, family)) {
    const bool isStarter = known->origin == KnownMarketplace::Origin::Starter;
    policy.permit(isStarter ? starterMarketplace : known->spec.source, known->trust, session.environment);
  } else {
    policy.permit(family.source.identity(), Trust::Local, session.environment);
  }
}

void requireOldEnough(Session& session, const Family& family) {
  for (const Release& release : session.sources().releases(family.source)) {
    const std::string objection = session.policy().objectionToAge(release, currentTime());
    if (release.pin.version == family.pin.version && !objection.empty()) {
      throw Error(ExitCode::Refused, fmt::format("{} {} {}", family.id, family.pin.version, objection),
                  "wait until then, or lock an older version");
    }
  }
}

}  // namespace

void checkWithRegistry(Change& change, const Family& family) {
  Session& session = change.workspace.session();
  const RevocationStatus status = session.sources().revocation(family.source, family.pin);
  if (status.reason) {
    throw Error(ExitCode::Refused,
                fmt::format("{} {} is revoked: {}", family.id, family.pin.version, *status.reason),
                fmt::format("move to another version with `skills update {0}`, or `skills remove {0}`",
                            shellQuote(family.id)));
  }
  if (session.policy().limitsReleaseAge()) {
    requireOldEnough(session, family);
  }
  if (status.checkedOnline) {
    return;
  }
  const std::string cause = fmt::format("{} could not be asked whether {} {} is revoked",
                                        family.source.marketplace, family.name, family.pin.version);
  if (const std::string file = session.policy().requiresRevocationCheck(); !file.empty()) {
    throw Error(ExitCode::Refused, fmt::format("{}, which the policy in {} requires", cause, file),
                "try again when the registry can be reached");
  }
  change.warnings[family.id].push_back(cause + "; it is restored by its locked digest");
}

void checkRestores(Change& change, const Proposal& proposal) {
  Session& session = change.workspace.session();
  std::vector<const Family*> fromRegistries;
  std::vector<Source> sources;
  for (const PlannedFamily& planned : proposal.plan.families) {
    const Family* family = change.find(planned.id);
    if (family == nullptr) {
      continue;
    }
    requirePermitted(session, *family);
    const KnownMarketplace* known = planned.changes() ? marketplaceOf(session, *family) : nullptr;
    if (known != nullptr && known->trust == Trust::Signed &&
        known->origin != KnownMarketplace::Origin::Starter) {
      fromRegistries.push_back(family);
      sources.push_back(family->source);
    }
  }
  if (sources.size() > 1) {
    session.sources().prefetch(sources);
  }
  for (const Family* family : fromRegistries) {
    checkWithRegistry(change, *family);
  }
}

}  // namespace skills
