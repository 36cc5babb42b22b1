#include "client/workspace/origin.hpp"

#include <fmt/format.h>

#include "index/reading/trust_records.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {

PluginOrigin originOf(Session& session, const LockedPlugin& plugin) {
  PluginOrigin origin{.id = plugin.id,
                      .location = plugin.source.identity(),
                      .name = plugin.source.kind->hasVersions ? plugin.source.location : plugin.name,
                      .pin = plugin.pin,
                      .isPatched = plugin.patch.has_value()};
  if (const KnownMarketplace* known =
          plugin.source.kind->hasVersions ? session.sources().marketplaceOf(plugin.source) : nullptr) {
    const bool isStarter = known->origin == KnownMarketplace::Origin::Starter;
    origin.location = isStarter ? starterMarketplace : known->spec.source;
    origin.trust = known->trust;
    origin.fingerprint = isStarter ? "" : known->spec.fingerprint;
  }
  return origin;
}

const Release* signedReleaseOf(Session& session, const LockedPlugin& plugin) {
  try {
    return originOf(session, plugin).fingerprint.empty()
               ? nullptr
               : findIf(session.sources().releases(plugin.source),
                        [&](const Release& release) { return release.pin == plugin.pin; });
  } catch (const Error&) {
    return nullptr;
  }
}

std::string deprecationOf(Session& session, const LockedPlugin& plugin) {
  const Release* release = signedReleaseOf(session, plugin);
  return release == nullptr ? "" : release->deprecated;
}

void requirePermitted(const PluginOrigin& origin, const Policy& policy, const Environment& environment) {
  policy.requireVersion();
  policy.permit(origin.location, origin.trust, environment);
  if (const std::string file = policy.denies(origin.id, origin.name); !file.empty()) {
    throw Error(ExitCode::Refused, fmt::format("{} is barred by policy: {} denies it", origin.id, file),
                fmt::format("do without it: `skills remove {}` takes it out", shellQuote(origin.id)));
  }
  if (const std::string file = policy.requiresSignatures(); origin.isPatched && !file.empty()) {
    throw Error(
        ExitCode::Refused,
        fmt::format("the patch of {} is barred by policy: it is not signed, and {} sets signedOnly",
                    origin.id, file),
        fmt::format("drop it with `skills patch {} --remove`, and publish the change to your registry",
                    shellQuote(origin.id)));
  }
  if (!origin.pin.resolved.empty()) {
    policy.permit(origin.pin.resolved, Trust::Commit, environment);
  }
}

std::optional<std::string> knownRevocation(const PluginOrigin& origin, const Environment& environment) {
  const auto fingerprint = Digest::parse(origin.fingerprint);
  if (!fingerprint) {
    return std::nullopt;
  }
  return TrustRecords(environment, *fingerprint)
      .revocationOf(origin.name, origin.pin.version, Digest::parse(origin.pin.digest));
}

}  // namespace skills
