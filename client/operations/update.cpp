#include "client/operations/update.hpp"

#include <fmt/format.h>

#include "client/operations/fulfil.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A pinned version stays a pin, and any other range becomes one around the newest release.
std::string widenedRange(Session& session, const Family& family, const std::string& range) {
  const Release* newest = newestAllowed(session, family, "");
  const auto version = newest == nullptr ? std::nullopt : Version::parse(newest->pin.version);
  const auto parsed = VersionRange::parse(range);
  if (range.empty() || !version || !parsed || parsed->matches(*version)) {
    return range;
  }
  return parsed->exact() ? version->text() : "^" + version->text();
}

Wish wishToUpdate(Session& session, const Family& family, bool latest) {
  Wish wish{.source = wantedSource(session, family), .plugin = family.plugin, .direct = family.direct};
  const std::vector<Release>& releases = session.sources().releases(wish.source);
  if (wish.source.kind != Source::Kind::Marketplace) {
    return wish;
  }
  if (latest) {
    wish.source.range = widenedRange(session, family, wish.source.range);
  }
  if (newestAllowed(session, family, wish.source.range) == nullptr) {
    const Release* installed =
        findIf(releases, [&](const Release& each) { return isInstalledFrom(family, each); });
    throw Error(
        ExitCode::Refused,
        installed != nullptr && installed->revoked
            ? fmt::format("{} is revoked ({}), and no other version fits", family.pin.version,
                          *installed->revoked)
            : fmt::format("no version fits {}", wish.source.range.empty() ? "*" : wish.source.range),
        fmt::format("try `skills update --latest {0}`, or `skills remove {0}`", shellQuote(family.name)));
  }
  return wish;
}

}  // namespace

Source wantedSource(Session& session, const Family& family) {
  Source source = family.source;
  if (const Manifest* manifest = family.direct ? session.manifest() : nullptr) {
    if (const auto* entry =
            findIf(manifest->entries(), [&](const auto& each) { return each.describes(family); })) {
      source.range = entry->source.range;
      source.ref = entry->source.ref;
    }
  }
  return source;
}

std::vector<Error> updatePlugins(Change& change, const UpdateOptions& options) {
  Session& session = change.workspace.session();
  std::vector<const Family*> families;
  std::vector<Source> sources;
  for (const Family* family : change.families()) {
    // A skill inside node_modules moves with its package, by `sync`.
    if ((family->keeper != Family::Keeper::Sync || !isLocal(family->source)) &&
        (options.families.empty() || contains(options.families, family->id)) &&
        !contains(options.except, family->id)) {
      families.push_back(family);
      sources.push_back(wantedSource(session, *family));
    }
  }
  if (families.empty()) {
    return {};
  }
  session.sources().expect({.extent = Demand::Extent::Versions});
  session.sources().prefetch(sources);

  std::vector<Error> failures;
  std::vector<Wish> versioned;
  for (const Family* family : families) {
    const std::string id = family->id;
    const Source source = family->source;
    try {
      Wish wish = wishToUpdate(session, *family, options.latest);
      if (wish.source.kind == Source::Kind::Marketplace) {
        versioned.push_back(std::move(wish));
      } else {
        putNewest(change, wish);
      }
    } catch (const Error& error) {
      // Signs of tampering stop the whole command.
      if (error.code() == ExitCode::Unverified) {
        throw;
      }
      // A recorded folder that is gone is a source that cannot be reached, not a wrong request.
      const bool gone = isLocal(source) && !statusOfTarget(source.location).exists();
      failures.push_back(gone ? Error(ExitCode::Failed, fmt::format("cannot update {}: it is gone", id),
                                      fmt::format("put it back, or run `skills remove {}`", shellQuote(id)))
                              : error.within("cannot update " + id));
    }
  }
  fulfil(change, versioned);
  return failures;
}

}  // namespace skills
