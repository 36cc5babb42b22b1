#include "client/reconcile/resolve/versions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <span>

#include "client/reconcile/releases.hpp"
#include "client/resolver/resolver.hpp"
#include "client/workspace/other_tools/other_tools.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// Feeds the resolver from the target and the sources.
class Resolution {
 public:
  Session& session;
  const std::map<std::string, Selection>& moving;
  const std::set<std::string>& heldBack;
  Offers& offers;
  const Target& target;
  /// Whether a plugin that is to move may stay, as a last resort.
  bool movingMayStay = false;

  /// By id. Null stands for the installed version.
  std::map<std::string, const ResolvedPlugin*> run() {
    std::map<std::string, const ResolvedPlugin*> chosen;
    for (const auto& [id, position] :
         resolveVersions(roots(), [this](const std::string&each, int) { return offer(each); })) {
      chosen.emplace(id, offered[id].at(position));
    }
    return chosen;
  }

  std::map<std::string, Source> required;
  std::vector<Source> unfetched;
  /// In the order given to the resolver.
  std::map<std::string, std::vector<const ResolvedPlugin*>> offered;
  /// How far `offer` has come with each.
  std::map<std::string, int> steps;

 private:
  std::vector<RootNeed> roots() const {
    std::vector<RootNeed> result;
    for (const auto& [id, selection] : moving) {
      if (selection.direct) {
        result.push_back({{id, selection.source.range}, "you ask for"});
      }
    }
    for (const LockedPlugin* plugin : target.plugins()) {
      if (plugin->direct && !moving.contains(plugin->id)) {
        result.push_back({{plugin->id, plugin->source.range}, "you have asked for"});
      }
    }
    return result;
  }

  std::vector<Need> needsOf(const std::vector<Dependency>& dependencies) {
    std::vector<Need> needs;
    for (Dependency dependency : dependencies) {
      const Need& need = needs.emplace_back(Need{pluginId(dependency), std::exchange(dependency.range, {})});
      if (required.emplace(need.id, sourceOf(dependency)).second && target.find(need.id) == nullptr) {
        unfetched.push_back(sourceOf(dependency));
      }
    }
    return needs;
  }

  /// The installed version first, unless it is to move; then the source's releases, and then its tags.
  std::vector<Candidate> offer(const std::string& id) {
    const LockedPlugin* installed = target.find(id);
    const auto selection = moving.find(id);
    const bool moves = selection != moving.end();
    const bool mayChange =
        moves || installed == nullptr || (installed->source.kind->hasVersions && !heldBack.contains(id));
    std::vector<Candidate> candidates;
    for (int& step = steps[id]; candidates.empty() && step < 4; ++step) {
      if (installed != nullptr && step == (moves ? 3 : 0) && (!moves || movingMayStay)) {
        offered[id].push_back(nullptr);
        candidates = {{installed->pin.version, needsOf(installed->dependencies)}};
      } else if (mayChange && step == 1) {
        candidates = moves ? offerReleases(id, selection->second) : offerDependency(id);
      } else if (mayChange && step == 2 && std::ranges::any_of(offered[id], std::identity())) {
        candidates = offerTags(id, moves ? selection->second : dependencyOn(id));
      }
    }
    return candidates;
  }

  Selection dependencyOn(const std::string& id) const {
    const LockedPlugin* installed = target.find(id);
    return {.source = installed != nullptr ? installed->source : required.at(id),
            .direct = false,
            .whole = installed == nullptr};
  }

  std::vector<Candidate> offerTags(const std::string& id, const Selection& selection) {
    std::vector<Candidate> candidates;
    // An update would rather stay than go back to an older tag.
    const LockedPlugin* installed = moving.contains(id) && !selection.isAdded ? target.find(id) : nullptr;
    for (const Release& release : selection.source.kind->hasVersions
                                      ? std::span(session.sources().taggedReleases(selection.source))
                                      : std::span<const Release>()) {
      if (installed != nullptr &&
          Version::parse(release.pin.version) < Version::parse(installed->pin.version)) {
        candidates.push_back({installed->pin.version, needsOf(installed->dependencies)});
        offered[id].push_back(nullptr);
        installed = nullptr;
      }
      const auto findNeeds = [this, id, selection, &release, position = offered[id].size()] {
        const ResolvedPlugin* resolved = offered[id][position] = &offers.of(id, selection, release);
        return needsOf(resolved->dependencies.value_or(std::vector<Dependency>()));
      };
      candidates.push_back({.version = release.pin.version, .findNeeds = findNeeds});
      offered[id].push_back(nullptr);
    }
    return candidates;
  }

  std::vector<Candidate> offerDependency(const std::string& id) {
    session.sources().prefetch(std::exchange(unfetched, {}));
    try {
      return offerReleases(id, dependencyOn(id));
    } catch (const Error& error) {
      if (error.code() != ExitCode::Refused) {
        throw;
      }
      // Another version of its dependant may do without it.
      offered[id].push_back(nullptr);
      return {{.objection = fmt::format("cannot be had: {}", error.what())}};
    }
  }

  std::vector<Candidate> offerReleases(const std::string& id, const Selection& selection) {
    const LockedPlugin* installed = target.find(id);
    std::vector<Candidate> candidates;
    const auto& untagged = session.sources().releases(selection.source);
    for (const Release* release : releasesByPreference(session, selection.source, installed)) {
      // A tag is only opened once it is tried.
      if (release->trust != Trust::Signed && release != untagged.data()) {
        continue;
      }
      const ResolvedPlugin& resolved = offers.of(id, selection, *release);
      candidates.push_back({release->pin.version,
                            needsOf(resolved.dependencies.value_or(std::vector<Dependency>())),
                            objectionTo(session, *release, installed)});
      offered[id].push_back(&resolved);
    }
    return candidates;
  }
};

}  // namespace

bool Offers::isMet(const std::string& id, const Selection& selection, const Release& release) const {
  const bool asksForMore = selection.whole || !selection.skills.empty() || !selection.servers.empty() ||
                           !selection.renames.empty() || !selection.except.empty() ||
                           !selection.only.empty() || !selection.options.empty() || selection.fullDepth ||
                           selection.isAdded;
  const LockedPlugin* installed = target_.find(id);
  // An update is how a mended converter reaches what is installed, and how a false note is put right.
  const bool isStale = installed != nullptr && selection.edits &&
                       (installed->outputs.renderer < rendererNumber ||
                        (installed->outputs.renderer == rendererNumber && installed->restsOnNotes()));
  return !asksForMore && !isStale && isInstalledFrom(installed, release) &&
         target_.find(otherToolsIdOf(id)) == nullptr;
}

const ResolvedPlugin& Offers::of(const std::string& id, const Selection& selection, const Release& release) {
  if (const auto known = offers_.find({id, &release}); known != offers_.end()) {
    return known->second;
  }
  ResolvedPlugin offer{id, selection, &release};
  if (release.trust == Trust::Signed) {
    offer.dependencies = located(release, release.dependencies);
  } else if (isMet(id, selection, release)) {
    offer.dependencies = target_.find(id)->dependencies;
  } else {
    const Package& package = offer.package.emplace(
        session_.sources().narrow(session_.sources().open(release), selection.nameInSource));
    const auto manifest = pluginOf(package, target_.find(id));
    offer.dependencies = located(release, manifest ? manifest->manifest.dependencies : release.dependencies);
  }
  return offers_.emplace(std::pair(id, &release), std::move(offer)).first->second;
}

std::string Offers::knownNameOf(Dependency dependency) {
  const Source source = sourceOf(dependency);
  try {
    dependency.name = target_.find(pluginId(dependency)) == nullptr ? session_.sources().currentName(source)
                                                                    : dependency.name;
  } catch (const Error&) {
    return dependency.name;  // The resolver meets the same failure, if this version is tried.
  }
  const auto* moved =
      findIf(target_.newIds, [&](const auto& each) { return each.second == pluginId(dependency); });
  return moved == nullptr ? dependency.name : target_.find(moved->first)->source.location;
}

std::vector<Dependency> Offers::located(const Release& release, std::vector<Dependency> declared) {
  std::vector<Dependency> result;
  for (Dependency& dependency : declared) {
    if (dependency.marketplace.empty()) {
      dependency.marketplace = release.source.marketplace;
    }
    try {
      if (dependency.marketplace.empty()) {
        dependency.marketplace = session_.sources().releases(sourceOf(dependency)).front().source.marketplace;
      }
      dependency.name = knownNameOf(dependency);
      result.push_back(std::move(dependency));
    } catch (const Error& error) {
      if (error.code() != ExitCode::Refused) {
        throw;
      }
      session_.user.warn(fmt::format("{} depends on {}, which is left out: {}", release.name, dependency.name,
                                     error.what()));
    }
  }
  return result;
}

std::vector<ResolvedPlugin> chooseVersions(Session& session, const std::map<std::string, Selection>& moving,
                                           const std::set<std::string>& heldBack, bool mayHoldBack,
                                           Offers& offers, Target& target) {
  std::vector<ResolvedPlugin> result;
  try {
    for (const auto& [id, resolved] : Resolution{session, moving, heldBack, offers, target}.run()) {
      if (resolved != nullptr) {
        result.push_back(*resolved);
      }
    }
  } catch (const Error& error) {
    if (!mayHoldBack) {
      throw;
    }
    for (const auto& [id, resolved] : Resolution{session, moving, heldBack, offers, target, true}.run()) {
      if (resolved == nullptr && moving.contains(id)) {
        target.failures.push_back({id, error});
      }
    }
    if (target.failures.empty()) {
      throw;
    }
  }
  return result;
}

}  // namespace skills
