#include <fmt/format.h>

#include <utility>

#include "client/reconcile/releases.hpp"
#include "client/reconcile/resolve/moves.hpp"
#include "client/reconcile/resolve/versions.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A pinned version stays a pin, and any other range becomes one around the newest release.
std::string widenedRange(Session& session, Source source, const LockedPlugin* installed) {
  std::string range = std::exchange(source.range, {});
  const Release* newest = newestAllowed(session, source, installed);
  const auto version = newest == nullptr ? std::nullopt : Version::parse(newest->pin.version);
  const auto parsed = VersionRange::parse(range);
  if (range.empty() || !version || !parsed || parsed->matches(*version)) {
    return range;
  }
  return parsed->exact() ? version->text() : "^" + version->text();
}

std::string widenedRef(Session& session, const Source& source) {
  for (const Release& release : session.sources().taggedReleases(source)) {
    const Version version = Version::parse(release.pin.version).value_or(Version());
    if (!version.isPreRelease()) {
      return VersionRange::require(source.ref).matches(version) ? source.ref : "^" + version.text();
    }
  }
  return source.ref;
}

/// Says why an installed plugin has nowhere to go, before that stops the search for all versions.
void requireWayOn(Session& session, const Source& source, const LockedPlugin& installed) {
  // A recorded folder that is gone is a source that cannot be reached, not a wrong request.
  if (source.kind->local && !statusOfTarget(source.location).exists()) {
    throw Error(ExitCode::Failed, "it is gone",
                fmt::format("put it back, or run `skills remove {}`", shellQuote(installed.id)));
  }
  if (newestAllowed(session, source, &installed) != nullptr) {
    return;
  }
  const Release* present = findIf(session.sources().releases(source),
                                  [&](const Release& each) { return isInstalledFrom(&installed, each); });
  throw Error(
      ExitCode::Refused,
      present != nullptr && present->revoked
          ? fmt::format("{} is revoked ({}), and no other version fits", installed.pin.version,
                        *present->revoked)
          : fmt::format("no version fits {}", source.range.empty() ? "*" : source.range),
      fmt::format("try `skills update --latest {0}`, or `skills remove {0}`", shellQuote(installed.name)));
}

/// For a plugin that a command names twice.
void addTo(Selection& earlier, const Selection& later, const std::string& id) {
  if (earlier.source.range != later.source.range) {
    throw Error(ExitCode::Usage, fmt::format("{} is asked for twice, with different versions", id),
                "name it once");
  }
  earlier.source.ref = later.source.ref;
  earlier.whole |= later.whole;
  append(earlier.source.skills, later.source.skills);
  append(earlier.skills, later.skills);
  append(earlier.only, later.only);
  append(earlier.servers, later.servers);
  append(earlier.agents, later.agents);
  earlier.renames.insert(later.renames.begin(), later.renames.end());
}

class Resolver {
 public:
  Resolver(Session& session, const Path& projectRoot, const Request& request,
           const std::set<std::string>& heldBack, Target& target)
      : session_(session),
        projectRoot_(projectRoot),
        request_(request),
        heldBack_(heldBack),
        target_(target) {}

  std::vector<ResolvedPlugin> run() {
    sortSelections();
    const bool movesVersions = request_.edits != Edits::Keep && !request_.frozen;
    if (movesVersions) {
      prefetchUnsigned();
    }
    followMoves();
    if (movesVersions && target_.failures.empty()) {
      openUnsigned();
    }
    if (!target_.failures.empty()) {
      return {};
    }
    std::vector<ResolvedPlugin> chosen;
    if (movesVersions) {
      chosen = chooseVersions(session_, moving_, heldBack_, request_.holdsBack, offers_, target_);
    } else {
      for (const auto& [id, selection] : moving_) {
        const Release* inRange =
            selection.source.range.empty() ? nullptr : releaseToShow(session_, selection.source);
        chosen.push_back({id, selection, inRange != nullptr ? inRange : &newestOf(selection)});
      }
    }

    std::vector<ResolvedPlugin> toRead;
    for (ResolvedPlugin& each : chosen) {
      if (auto again = readAgain_.extract(each.id)) {
        each.selection = std::move(again.mapped());
      }
      if (offers_.isMet(each.id, each.selection, *each.release)) {
        followRangeAndRef(each);
      } else {
        toRead.push_back(std::move(each));
      }
    }
    for (const auto& [id, selection] : readAgain_) {
      toRead.push_back({id, selection});
    }
    return toRead;
  }

 private:
  const Release& newestOf(const Selection& selection) {
    return session_.sources().releases(selection.source).front();
  }

  void sortSelections() {
    std::vector<const Selection*> asking;
    std::vector<Source> sources;
    for (const Selection& selection : request_.selections) {
      if (heldBack_.contains(selection.key)) {
        continue;
      }
      if (selection.release == Selection::Release::Newest ||
          selection.release == Selection::Release::PastRange) {
        asking.push_back(&selection);
        sources.push_back(selection.source);
      } else {
        target_.selected.push_back(selection.key);
      }
      if (selection.release == Selection::Release::ReadAgain) {
        readAgain_.emplace(selection.key, selection);
      }
      if (selection.kept) {
        PlannedPlugin& planned = target_.put(*selection.kept);
        planned.edits = selection.edits.value_or(planned.edits);
        planned.askedFor.insert(selection.skills.begin(), selection.skills.end());
        planned.summary = selection.summary;
        append(planned.notes, selection.notes);
      }
    }
    session_.sources().prefetch(sources);
    for (const Selection* selection : asking) {
      std::string& id = target_.selected.emplace_back(selection->key);
      target_.attempt(selection->key, [&] { id = identify(*selection); });
    }
  }

  /// Only its source can tell which plugin a selection is about.
  std::string identify(Selection selection) {
    const LockedPlugin* installed = request_.holdsBack ? target_.find(selection.key) : nullptr;
    const bool isRenamed = mayMove(selection) && followRename(session_, selection);
    if (selection.release == Selection::Release::PastRange && isRangeRef(selection.source.ref)) {
      selection.source.ref = widenedRef(session_, selection.source);
    }
    if (selection.release == Selection::Release::PastRange && selection.source.kind->hasVersions) {
      selection.source.range = widenedRange(session_, selection.source, installed);
    }
    if (installed != nullptr) {
      requireWayOn(session_, selection.source, *installed);
    }
    std::string id = pluginId(newestOf(selection).source, selection.nameInSource, projectRoot_);
    if (isRenamed) {
      noteNewId(selection.key, std::exchange(id, selection.key));
    }
    selection.kept.reset();
    if (const auto earlier = moving_.find(id); earlier != moving_.end()) {
      addTo(earlier->second, selection, id);
    } else if (!heldBack_.contains(id)) {
      moving_.emplace(id, std::move(selection));
    }
    return id;
  }

  bool mayMove(const Selection& selection) const {
    const LockedPlugin* installed = target_.find(selection.key);
    return installed != nullptr && installed->isLocked() && !selection.isAdded;
  }

  void noteNewId(const std::string& id, const std::string& newId) {
    if (target_.find(newId) != nullptr ||
        contains(mapped(target_.newIds, [](const auto& each) { return each.second; }), newId)) {
      throw Error(ExitCode::Refused, fmt::format("it is now {}, which is installed too", newId),
                  fmt::format("run `skills remove {}`", shellQuote(id)));
    }
    target_.newIds[id] = newId;
    for (const LockedPlugin* dependant : dependantsOf(target_.plugins(), id)) {
      target_.put(*dependant);
    }
  }

  void followMoves() {
    for (auto& entry : moving_) {
      const std::string& id = entry.first;
      Selection& selection = entry.second;
      target_.attempt(id, [&] {
        if (selection.key == id && mayMove(selection) && !selection.source.kind->hasVersions &&
            !isInstalledFrom(target_.find(id), newestOf(selection)) &&
            followMove(session_, *target_.find(id), selection)) {
          noteNewId(id, pluginId(newestOf(selection).source, selection.nameInSource, projectRoot_));
        }
      });
    }
  }

  void prefetchUnsigned() {
    std::vector<Release> releases;
    for (const auto& [id, selection] : moving_) {
      if (const Release& newest = newestOf(selection);
          newest.trust != Trust::Signed && !offers_.isMet(id, selection, newest)) {
        releases.push_back(newest);
      }
    }
    session_.sources().prefetch(releases);
  }

  /// Ahead of the search, so that a source that cannot be read fails its own plugin alone.
  void openUnsigned() {
    for (const auto& entry : moving_) {
      target_.attempt(entry.first, [&] { offers_.of(entry.first, entry.second, newestOf(entry.second)); });
    }
  }

  void followRangeAndRef(const ResolvedPlugin& resolved) {
    const LockedPlugin& installed = *target_.find(resolved.id);
    if (installed.source.range != resolved.selection.source.range ||
        installed.source.ref != resolved.release->source.ref) {
      LockedPlugin plugin = installed;
      plugin.source.range = resolved.selection.source.range;
      plugin.source.ref = resolved.release->source.ref;
      target_.put(std::move(plugin));
    }
  }

  Session& session_;
  const Path& projectRoot_;
  const Request& request_;
  const std::set<std::string>& heldBack_;
  Target& target_;
  Offers offers_{session_, target_};
  /// By id.
  std::map<std::string, Selection> moving_;
  std::map<std::string, Selection> readAgain_;
};

}  // namespace

std::vector<ResolvedPlugin> resolve(Session& session, const Path& projectRoot, const Request& request,
                                    const std::set<std::string>& heldBack, Target& target) {
  return Resolver(session, projectRoot, request, heldBack, target).run();
}

}  // namespace skills
