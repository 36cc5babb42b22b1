#include "client/sources/marketplaces/marketplaces.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "index/catalog/entry.hpp"
#include "support/collections.hpp"
#include "support/sqlite.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A prefetch only saves time: whatever fails in it fails again, and is reported, when it is really needed.
template <typename Work>
void attempt(const Work& work) {
  try {
    work();
  } catch (const Error&) {
    return;
  }
}

}  // namespace

const std::vector<KnownMarketplace>& Marketplaces::known() {
  if (!known_.empty()) {
    return known_;
  }
  std::vector<KnownMarketplace> all;
  const std::vector<MarketplaceSpec>& users = context_.config().marketplaces;
  std::set<std::string> shadowed;
  for (MarketplaceSpec spec : context_.options.policyMarketplaces ? context_.options.policyMarketplaces()
                                                                  : std::vector<MarketplaceSpec>()) {
    for (const auto* others : {&users, &context_.options.projectMarketplaces}) {
      const MarketplaceSpec* other = findNamed(*others, spec.name);
      if (other != nullptr && !isSameMarketplace(*other, spec)) {
        context_.reporter.warn(fmt::format("by this machine's policy, the marketplace {} is {}, not {}",
                                           spec.name, spec.source, other->source));
      } else if (other != nullptr && others == &users && spec.tokenEnv.empty()) {
        spec.tokenEnv = other->tokenEnv;
      }
    }
    shadowed.insert(spec.name);
    all.push_back({spec, KnownMarketplace::Origin::Policy, trustOf(spec)});
  }
  for (MarketplaceSpec spec : context_.options.projectMarketplaces) {
    const auto* own = findNamed(users, spec.name);
    if (spec.name == starterMarketplace || shadowed.contains(spec.name) ||
        (own != nullptr && isSameMarketplace(*own, spec))) {
      continue;
    }
    if (own != nullptr) {
      context_.reporter.warn(fmt::format(
          "in this project, the marketplace {} is {}, not the one that you added", spec.name, spec.source));
      shadowed.insert(spec.name);
    }
    spec.tokenEnv.clear();
    all.push_back({spec, KnownMarketplace::Origin::Project, trustOf(spec)});
  }
  for (const MarketplaceSpec& spec : users) {
    if (!shadowed.contains(spec.name)) {
      all.push_back({spec, KnownMarketplace::Origin::User, trustOf(spec)});
    }
  }
  const std::string starter(starterMarketplace);
  all.push_back({{.name = starter, .source = starter}, KnownMarketplace::Origin::Starter, Trust::Signed});
  return known_ = std::move(all);
}

const KnownMarketplace* Marketplaces::find(const std::string& name) {
  return findIf(known(), [&](const KnownMarketplace& marketplace) { return marketplace.spec.name == name; });
}

std::unique_ptr<MarketplaceReader> Marketplaces::makeReader(const MarketplaceSpec& spec) {
  const bool isStarter = spec.name == starterMarketplace;
  context_.permit(spec.source, isStarter ? Trust::Signed : trustOf(spec));
  if (isStarter) {
    return makeRegistryReader(context_, starterAddress());
  }
  return spec.isSigned() ? makeRegistryReader(context_, registryAddressOf(spec, context_.environment))
                         : makeManifestReader(context_, sources_, spec);
}

MarketplaceReader& Marketplaces::readerOf(const std::string& name) {
  const KnownMarketplace& marketplace = requireMarketplace(known(), name);
  std::unique_ptr<MarketplaceReader>& reader = readers_[name];
  if (!reader) {
    reader = makeReader(marketplace.spec);
  }
  return *reader;
}

MarketplaceReader& Marketplaces::readerOf(const Source& source, const Pin& pin) {
  if (pin.resolved.empty() || find(source.marketplace) != nullptr) {
    return readerOf(source.marketplace);
  }
  std::unique_ptr<MarketplaceReader>& reader = readers_[source.marketplace + " " + pin.resolved];
  if (!reader) {
    reader = makeManifestReader(context_, sources_, {.name = source.marketplace, .source = pin.resolved});
  }
  return *reader;
}

/// For a marketplace that cannot be asked: only its last catalogue can rule a name out.
bool Marketplaces::mayOffer(const std::string& marketplace, const std::string& name) {
  const std::unique_ptr<MarketplaceReader>& reader = readers_[marketplace];
  return reader && (reader->catalog().revision().empty() || reader->catalog().find(name));
}

/// Each git marketplace costs a round trip, so they are asked side by side.
void Marketplaces::prefetchGitMarketplaces() {
  if (std::exchange(prefetchedGit_, true) || context_.options.offline) {
    return;
  }
  std::vector<Source> repositories;
  for (const KnownMarketplace& marketplace : known()) {
    if (marketplace.trust == Trust::Commit) {
      repositories.push_back(parseStoredSource(marketplace.spec.source, "/"));
    }
  }
  sources_.prefetchReleases(repositories);
}

std::string Marketplaces::marketplaceOffering(const std::string& name) {
  prefetchGitMarketplaces();
  std::vector<std::string> offering;
  std::vector<Error> failures;
  for (const KnownMarketplace& marketplace : known()) {
    const std::string& candidate = marketplace.spec.name;
    try {
      const bool yields = marketplace.origin == KnownMarketplace::Origin::Starter && !offering.empty();
      if (!yields && readerOf(candidate).offers(name)) {
        offering.push_back(candidate);
      }
    } catch (const Error& error) {
      if (mayOffer(candidate, name)) {
        throw Error(
            error.code(), error.what(),
            fmt::format("{}; to ask one other marketplace, write {}@MARKETPLACE", error.hint(), name));
      }
      failures.push_back(error);
    }
  }
  if (offering.empty() && !failures.empty()) {
    throw Error(failures.front());
  }
  for (const Error& failure : failures) {
    context_.reporter.warn(failure.what());
  }
  if (offering.size() > 1) {
    throw Error(ExitCode::Refused,
                fmt::format("`{}` is ambiguous: {} offer it", name, join(offering, " and ")),
                fmt::format("choose one: {}@{}", name, join(offering, ", " + name + "@")));
  }
  return offering.empty() ? "" : offering.front();
}

Error Marketplaces::unknownPlugin(const Source& source) {
  const std::string& name = source.location;
  std::vector<std::string> asked;
  std::vector<SearchIndex*> catalogs;
  for (const KnownMarketplace& marketplace : known()) {
    if (source.marketplace.empty() || source.marketplace == marketplace.spec.name) {
      asked.push_back(marketplace.spec.name);
      attempt([&] {
        catalogs.push_back(&readerOf(asked.back()).catalog());
        readerOf(asked.back()).refresh(CatalogImport::IfSmall);
      });
    }
  }
  std::vector<std::string> names;
  std::string hint = fmt::format("look for it with `skills search {}`", name);
  for (const SearchHit& hit : SearchIndex::search(catalogs, {.text = name})) {
    names.push_back(hit.entry.name);
    if (findNamed(hit.entry.skills, name)) {
      hint = fmt::format("it is a skill of a plugin: run `skills add {} --skill {}`",
                         shellQuote(hit.entry.name), name);
    }
  }
  for (SearchIndex* catalog : catalogs) {
    constexpr std::size_t neighbours = 500;
    append(names, catalog->namesStartingWith(lowerAscii(name.substr(0, 1)), neighbours));
  }
  if (statusOf(context_.environment.resolve(name)).exists()) {
    hint = fmt::format("for the local path, write ./{}", name);
  }
  return {ExitCode::Refused, fmt::format("there is no plugin `{}` in {}", name, join(asked, ", ")),
          didYouMean(name, names) + hint};
}

std::vector<Release> Marketplaces::releases(const Source& source) {
  Source resolved = source;
  if (resolved.marketplace.empty()) {
    resolved.marketplace = marketplaceOffering(source.location);
  }
  if (resolved.marketplace.empty() || !readerOf(resolved.marketplace).offers(source.location)) {
    throw unknownPlugin(source);
  }
  return readerOf(resolved.marketplace).releases(resolved);
}

bool Marketplaces::offers(const Source& source) {
  return source.marketplace.empty() ? !marketplaceOffering(source.location).empty()
                                    : readerOf(source.marketplace).offers(source.location);
}

std::vector<Release> Marketplaces::taggedReleases(const Source& source, const std::string& prefix) {
  return readerOf(source.marketplace).taggedReleases(source, prefix);
}

void Marketplaces::prefetchReleases(const std::vector<Source>& sources) {
  std::vector<Source> repositories;
  for (const KnownMarketplace& marketplace : known()) {
    if (marketplace.trust == Trust::Commit && !context_.options.offline &&
        context_.demand.purpose == Demand::Purpose::Other &&
        std::ranges::count(sources, marketplace.spec.name, &Source::marketplace) > 0) {
      attempt([&] {
        readerOf(marketplace.spec.name);  // Policy may bar it.
        repositories.push_back(parseStoredSource(marketplace.spec.source, "/"));
      });
    }
  }
  sources_.prefetchReleases(repositories);
  for (const KnownMarketplace& marketplace : known()) {
    std::vector<Source> own = sources;
    std::erase_if(own, [&](const Source& source) {
      return !source.marketplace.empty() && source.marketplace != marketplace.spec.name;
    });
    if (own.size() > 1 && marketplace.origin != KnownMarketplace::Origin::Starter) {
      attempt([&] { readerOf(marketplace.spec.name).prefetchReleases(own); });
    }
  }
}

void Marketplaces::prefetchPackages(const std::vector<Release>& releases) {
  std::map<std::string, std::vector<Release>> groups;
  for (const Release& release : releases) {
    groups[release.source.marketplace].push_back(release);
  }
  for (const auto& group : groups) {
    attempt([&] { readerOf(group.first).prefetchPackages(group.second); });
  }
}

Package Marketplaces::open(const Release& release) {
  return readerOf(release.source, release.pin).open(release);
}

Package Marketplaces::restore(const Source& source, const Pin& pin) {
  return readerOf(source, pin).restore(source, pin);
}

RevocationStatus Marketplaces::revocation(const Source& source, const Pin& pin) {
  if (pin.resolved.empty() && find(source.marketplace) == nullptr) {
    return {.checkedOnline = false};
  }
  return readerOf(source, pin).revocation(source, pin);
}

SearchIndex* Marketplaces::freshCatalogOf(const std::string& name) {
  if (const auto known = freshCatalogs_.find(name); known != freshCatalogs_.end()) {
    return known->second;
  }
  SearchIndex*& catalog = freshCatalogs_[name];
  bool isWhole = false;
  try {
    MarketplaceReader& reader = readerOf(name);
    isWhole = !reader.catalog().revision().empty();
    catalog = &reader.catalog();
    if (!context_.options.offline || !isWhole) {
      reader.refresh(CatalogImport::Always);
    }
  } catch (const Error& error) {
    if (error.code() == ExitCode::Unverified && !context_.options.offline) {
      throw Error(error.code(), error.what(), error.hint() + "; --offline searches the last verified copy");
    }
    context_.reporter.warn(error.what());
    const bool isBarred = !readers_[name] && error.code() == ExitCode::Refused;
    if (!isWhole && !isBarred && !unsearched_) {
      unsearched_.emplace(ExitCode::Failed,
                          fmt::format("nothing was found, but {} could not be searched", name), error.hint());
    }
  }
  return catalog;
}

void Marketplaces::requireAllSearched() const {
  if (unsearched_) {
    throw Error(*unsearched_);
  }
}

/// A catalogue that turns out to be damaged has emptied itself, so the second try imports it afresh.
template <typename Question>
auto Marketplaces::askCatalogs(const Question& question) {
  try {
    return question();
  } catch (const DamagedDatabase&) {
    freshCatalogs_.clear();
    return question();
  }
}

std::vector<Listing> Marketplaces::search(const ListingQuery& query) {
  return askCatalogs([&] { return searchCatalogs(query); });
}

std::vector<Listing> Marketplaces::searchCatalogs(const ListingQuery& query) {
  if (query.marketplace.empty()) {
    prefetchGitMarketplaces();
  } else {
    readerOf(query.marketplace);
  }
  std::vector<SearchIndex*> catalogs;
  std::vector<const KnownMarketplace*> owners;
  for (const KnownMarketplace& marketplace : known()) {
    const bool isWanted = query.marketplace.empty() || query.marketplace == marketplace.spec.name;
    if (SearchIndex* catalog = isWanted ? freshCatalogOf(marketplace.spec.name) : nullptr) {
      catalogs.push_back(catalog);
      owners.push_back(&marketplace);
    }
  }
  const auto hits = SearchIndex::search(catalogs, {query.words, query.category, query.limit});
  return mapped(hits, [&](const SearchHit& hit) {
    return Listing{.name = hit.entry.name,
                   .marketplace = owners[hit.catalog]->spec.name,
                   .version = hit.entry.version,
                   .description = hit.entry.description,
                   .category = hit.entry.category,
                   .skills = mapped(hit.entry.skills, &CatalogSkill::name),
                   .trust = owners[hit.catalog]->trust,
                   .matched = matchingParts(hit.entry, query.words)};
  });
}

std::vector<std::string> Marketplaces::categories() {
  return askCatalogs([&] {
    std::set<std::string> names;
    for (const KnownMarketplace& marketplace : known()) {
      if (SearchIndex* catalog = freshCatalogOf(marketplace.spec.name)) {
        for (const CategoryCount& category : catalog->categories()) {
          names.insert(category.name);
        }
      }
    }
    return std::vector<std::string>(names.begin(), names.end());
  });
}

const SourceKind marketplaceKind{
    .name = "marketplace", .hasVersions = true, .identity = [](const Source& source) {
      return source.marketplace.empty() ? source.location : source.location + "@" + source.marketplace;
    }};

}  // namespace skills
