#include "client/operations/fulfil.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/operations/dependants.hpp"
#include "client/operations/family_builder.hpp"
#include "client/operations/reading.hpp"
#include "client/resolver/resolver.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

bool asksForMore(const Wish& wish) {
  return wish.whole || !wish.skills.empty() || !wish.servers.empty() || !wish.renames.empty() ||
         wish.fullDepth;
}

/// Newest first, but a pre-release that no range names and that is not installed comes after all others.
std::vector<const Release*> byPreference(const std::vector<Release>& releases, const std::string& range,
                                         const Family* installed) {
  std::vector<const Release*> ordered;
  ordered.reserve(releases.size());
  for (const Release& release : releases) {
    ordered.push_back(&release);
  }
  std::ranges::stable_partition(ordered, [&](const Release* release) {
    const auto version = Version::parse(release->pin.version);
    return !range.empty() || !version || !version->isPreRelease() ||
           (installed != nullptr && isInstalledFrom(*installed, *release));
  });
  return ordered;
}

/// Returns whether another tool had installed further skills from the family's source.
bool adoptStrays(Change& change, const std::string& id) {
  const Family* installed = change.find(id);
  const Family* strays = change.find(strayIdOf(id));
  if (installed == nullptr || strays == nullptr || strays->keeper != Family::Keeper::OtherTool) {
    return false;
  }
  Family family = *installed;
  append(family.skills, strays->skills);
  change.put(std::move(family));
  change.drop(strayIdOf(id));
  return true;
}

/// Reads the release, unless the family already is all that the wish asks for.
void putRelease(Change& change, const std::string& id, const Release& release, const Wish& wish) {
  Session& session = change.workspace.session();
  const bool grew = adoptStrays(change, id);
  const Family* installed = change.find(id);
  if (installed != nullptr && isInstalledFrom(*installed, release) && !asksForMore(wish) && !grew) {
    if (installed->source.range != wish.source.range || installed->source.ref != release.source.ref) {
      Family family = *installed;
      family.source.range = wish.source.range;
      family.source.ref = release.source.ref;
      change.put(std::move(family));
    }
    return;
  }
  putFamily(change, narrowToPlugin(session.sources().open(release), wish.plugin, session.terminal), wish);
}

/// Feeds the resolver from the change and the sources, and carries out its answer.
class Resolution {
 public:
  Resolution(Change& change, std::map<std::string, Wish> wishes)
      : change_(change), session_(change.workspace.session()), wishes_(std::move(wishes)) {}

  void run() {
    const auto chosen =
        resolveVersions(roots(), [this](const auto& id, int attempt) { return offer(id, attempt); });
    std::vector<std::pair<std::string, const Release*>> moving;
    std::vector<Release> toFetch;
    for (const auto& [id, position] : chosen) {
      if (const Release* release = offered_[id].at(position)) {
        moving.emplace_back(id, release);
        if (const Family* installed = change_.find(id);
            installed == nullptr || !isInstalledFrom(*installed, *release)) {
          toFetch.push_back(*release);
        }
      }
    }
    session_.sources().prefetch(toFetch);
    // A new dependency takes its agents from its dependants, so those come first.
    while (!moving.empty()) {
      auto next = std::ranges::find_if(moving, [&](const auto& each) { return isWanted(each.first); });
      next = next == moving.end() ? moving.begin() : next;
      putRelease(change_, next->first, *next->second, wishFor(next->first, *next->second));
      moving.erase(next);
    }
  }

 private:
  std::vector<RootNeed> roots() const {
    std::vector<RootNeed> result;
    for (const auto& [id, wish] : wishes_) {
      if (wish.direct) {
        result.push_back({{id, wish.source.range}, "you ask for"});
      }
    }
    for (const Family* family : change_.families()) {
      if (family->direct && !wishes_.contains(family->id)) {
        result.push_back({{family->id, family->source.range}, "you have asked for"});
      }
    }
    return result;
  }

  bool isWanted(const std::string& id) const {
    return wishes_.contains(id) || change_.find(id) != nullptr ||
           !dependantsOf(change_.families(), id).empty();
  }

  Wish wishFor(const std::string& id, const Release& release) const {
    if (const auto wish = wishes_.find(id); wish != wishes_.end()) {
      return wish->second;
    }
    if (const Family* installed = change_.find(id)) {
      return {.source = installed->source, .direct = false};
    }
    Wish wish{
        .source = release.source, .direct = false, .whole = true, .agents = agentsOfDependants(change_, id)};
    wish.source.range.clear();
    return wish;
  }

  std::vector<Need> needsOf(const std::vector<Dependency>& dependencies, const std::string& marketplace) {
    std::vector<Need> needs;
    for (Dependency dependency : dependencies) {
      if (dependency.marketplace.empty()) {
        dependency.marketplace = marketplace;
      }
      needs.push_back({familyId(dependency), dependency.range});
      dependency.range.clear();
      if (required_.emplace(needs.back().id, sourceOf(dependency)).second &&
          change_.find(needs.back().id) == nullptr) {
        unfetched_.push_back(sourceOf(dependency));
      }
    }
    return needs;
  }

  /// The installed version first, unless it is wished to move; then the source's releases.
  std::vector<Candidate> offer(const std::string& id, int attempt) {
    const Family* installed = change_.find(id);
    const auto wish = wishes_.find(id);
    const bool staysIfItCan = installed != nullptr && wish == wishes_.end();
    if (staysIfItCan && attempt == 0) {
      offered_[id].push_back(nullptr);
      return {{installed->pin.version, needsOf(installed->dependencies, {})}};
    }
    if (attempt > (staysIfItCan ? 1 : 0) ||
        (staysIfItCan && installed->source.kind != Source::Kind::Marketplace)) {
      return {};
    }
    if (wish != wishes_.end()) {
      return offerReleases(id, wish->second.source, installed);
    }
    session_.sources().prefetch(std::exchange(unfetched_, {}));
    try {
      return offerReleases(id, installed != nullptr ? installed->source : required_.at(id), installed);
    } catch (const Error& error) {
      if (error.code() != ExitCode::Refused) {
        throw;
      }
      // Another version of its dependant may do without it.
      offered_[id].push_back(nullptr);
      return {{.objection = fmt::format("cannot be had: {}", error.what())}};
    }
  }

  std::vector<Candidate> offerReleases(const std::string& id, const Source& source, const Family* installed) {
    std::vector<Candidate> candidates;
    for (const Release* release :
         byPreference(session_.sources().releases(source), source.range, installed)) {
      // Only a registry's index can be relied on for dependencies; elsewhere they stand in the plugin's
      // files.
      const auto dependencies = release->trust == Trust::Signed
                                    ? release->dependencies
                                    : dependenciesOf(session_, session_.sources().open(*release));
      candidates.push_back({release->pin.version, needsOf(dependencies, release->source.marketplace),
                            objectionTo(session_, *release, installed)});
      offered_[id].push_back(release);
    }
    return candidates;
  }

  Change& change_;
  Session& session_;
  std::map<std::string, Wish> wishes_;
  std::map<std::string, Source> required_;
  std::vector<Source> unfetched_;
  /// In the order given to the resolver. Null stands for the installed version.
  std::map<std::string, std::vector<const Release*>> offered_;
};

}  // namespace

bool isInstalledFrom(const Family& family, const Release& release) {
  const Pin& pin = release.pin;
  return !(pin.commit.empty() && pin.digest.empty()) && family.pin.commit == pin.commit &&
         family.pin.digest == pin.digest && family.pin.resolved == pin.resolved &&
         (release.trust != Trust::Signed || family.pin.version == pin.version);
}

std::string objectionTo(Session& session, const Release& release, const Family* installed) {
  if (release.revoked) {
    return "is revoked: " + *release.revoked;
  }
  if (installed != nullptr && isInstalledFrom(*installed, release)) {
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

const Release* newestAllowed(Session& session, const Family& family, const std::string& range) {
  for (const Release* release : byPreference(session.sources().releases(family.source), range, &family)) {
    if (rangeAllows(range, release->pin.version) && objectionTo(session, *release, &family).empty()) {
      return release;
    }
  }
  return nullptr;
}

void putNewest(Change& change, const Wish& wish) {
  const Release& newest = change.workspace.session().sources().releases(wish.source).front();
  putRelease(change, familyId(newest.source, wish.plugin, change.workspace.projectRoot()), newest, wish);
}

std::vector<std::string> fulfil(Change& change, const std::vector<Wish>& wishes) {
  Sources* sources = wishes.empty() ? nullptr : &change.workspace.session().sources();
  if (wishes.size() > 1) {
    std::vector<Source> all;
    std::ranges::transform(wishes, std::back_inserter(all), &Wish::source);
    sources->prefetch(all);
  }
  std::vector<std::string> ids;
  std::map<std::string, Wish> versioned;
  for (const Wish& wish : wishes) {
    const Release& newest = sources->releases(wish.source).front();
    ids.push_back(familyId(newest.source, wish.plugin, change.workspace.projectRoot()));
    if (wish.source.kind != Source::Kind::Marketplace) {
      putNewest(change, wish);
    } else if (!versioned.emplace(ids.back(), wish).second &&
               versioned.at(ids.back()).source.range != wish.source.range) {
      throw Error(ExitCode::Usage, fmt::format("{} is asked for twice, with different versions", ids.back()),
                  "name it once");
    }
  }
  Resolution(change, std::move(versioned)).run();
  followDependants(change);
  return ids;
}

}  // namespace skills
