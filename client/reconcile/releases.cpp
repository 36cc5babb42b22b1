#include "client/reconcile/releases.hpp"

#include <algorithm>

#include "client/resolver/resolver.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"

namespace skills {

std::vector<const Release*> releasesByPreference(Session& session, const Source& source,
                                                 const LockedPlugin* installed) {
  auto ordered = mapped(session.sources().releases(source), [](const Release& each) { return &each; });
  const auto isInRange = [&](const Release* release) {
    return rangeAllows(source.range, release->pin.version);
  };
  if (source.kind->hasVersions && std::ranges::none_of(ordered, isInRange)) {
    append(ordered,
           mapped(session.sources().taggedReleases(source), [](const Release& each) { return &each; }));
  }
  std::ranges::stable_partition(ordered, [&](const Release* release) {
    const auto version = Version::parse(release->pin.version);
    return !source.range.empty() || !version || !version->isPreRelease() ||
           isInstalledFrom(installed, *release);
  });
  return ordered;
}

std::string objectionTo(Session& session, const Release& release, const LockedPlugin* installed) {
  if (release.revoked) {
    return "is revoked: " + *release.revoked;
  }
  if (isInstalledFrom(installed, release)) {
    return {};
  }
  if (release.yanked) {
    return "is yanked";
  }
  // The starter's dates are those of the build.
  return release.source.marketplace == starterMarketplace
             ? ""
             : session.policy().objectionToAge(release, currentTime());
}

const Release* newestAllowed(Session& session, const Source& source, const LockedPlugin* installed) {
  for (const Release* release : releasesByPreference(session, source, installed)) {
    if (rangeAllows(source.range, release->pin.version) &&
        objectionTo(session, *release, installed).empty()) {
      return release;
    }
  }
  return nullptr;
}

const Release* releaseToShow(Session& session, const Source& source) {
  const Release* allowed = newestAllowed(session, source);
  const auto isInRange = [&](const Release& release) {
    return rangeAllows(source.range, release.pin.version);
  };
  return allowed != nullptr ? allowed : findIf(session.sources().releases(source), isInRange);
}

bool isInstalledFrom(const LockedPlugin* installed, const Release& release) {
  const Pin& pin = release.pin;
  return installed != nullptr && !(pin.commit.empty() && pin.digest.empty()) &&
         installed->pin.commit == pin.commit && installed->pin.digest == pin.digest &&
         installed->pin.resolved == pin.resolved &&
         (release.trust != Trust::Signed || installed->pin.version == pin.version);
}

Source wantedSource(Session& session, const LockedPlugin& plugin) {
  Source source = plugin.source;
  const Manifest* manifest = plugin.direct ? session.manifest() : nullptr;
  if (const Selection* entry = manifest == nullptr ? nullptr : manifest->entryFor(plugin)) {
    source.range = entry->source.range;
    source.ref = entry->source.ref;
  }
  return source;
}

}  // namespace skills
