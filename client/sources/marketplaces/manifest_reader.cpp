#include <fmt/format.h>

#include "client/sources/marketplace.hpp"
#include "client/sources/marketplaces/marketplace_copies.hpp"
#include "client/sources/marketplaces/marketplace_entry.hpp"
#include "client/sources/marketplaces/marketplaces.hpp"
#include "client/sources/source.hpp"
#include "support/http/url.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Source resolvedSourceOf(const Source& source, const Pin& pin) {
  Source resolved = parseStoredSource(pin.resolved, "/");
  if (resolved.kind != &gitKind && resolved.kind != &webKind) {
    throw Error(ExitCode::Unverified,
                fmt::format("the pin of {} names no repository or URL", source.identity()),
                "restore the lock from version control, or add the plugin again");
  }
  return resolved;
}

std::string catalogRevisionOf(const Pin& pin) {
  return "with parts at " + pin.commit + pin.digest;
}

class ManifestReader : public MarketplaceReader {
 public:
  ManifestReader(SourceContext& context, Provider& sources, const MarketplaceSpec& spec)
      : context_(context), sources_(sources), name_(spec.name), copies_(context, sources, spec) {}

  bool offers(const std::string& name) override {
    if (copies_.confirmLocked(name) != nullptr) {
      return true;
    }
    const MarketplaceCopy& copy = copies_.serving();
    return copy.find(name) != nullptr || copy.manifest.renames.contains(name);
  }

  std::string currentName(const std::string& name) override {
    return copies_.confirmLocked(name) != nullptr ? name : nameAfterRenames(copies_.serving().manifest, name);
  }

  std::vector<Release> taggedReleases(const Source& source, const std::string& prefix) override {
    const auto repository =
        repositoryOfEntry(copies_.serving().package.release.source, entryOf(source.location));
    std::vector<Release> tagged =
        repository ? sources_.taggedReleases(*repository, prefix) : std::vector<Release>();
    for (Release& release : tagged) {
      release.pin.resolved = release.source.text();
      release.source = source;
      release.name = source.location;
    }
    return tagged;
  }

  std::vector<Release> releases(const Source& source) override {
    if (const Release* locked = copies_.confirmLocked(source.location)) {
      Release release = *locked;
      release.source = source;
      return {release};
    }
    Package package = openEntry(copies_.serving().package, entryOf(source.location), sources_, context_);
    copies_.noteSeen();
    if (package.release.trust != Trust::Local) {
      package.release.pin.resolved = package.release.source.text();
    }
    package.release.source = source;
    return {(packages_[source.location] = std::move(package)).release};
  }

  void prefetchReleases(const std::vector<Source>& sources) override {
    std::vector<MarketplaceEntry> entries;
    for (const Source& source : sources) {
      if (const MarketplaceEntry* entry = copies_.confirmLocked(source.location) != nullptr
                                              ? nullptr
                                              : copies_.serving().find(source.location)) {
        entries.push_back(*entry);
      }
    }
    sources_.prefetchReleases(gitSourcesOf(entries));
  }

  Package open(const Release& release) override {
    const auto known = packages_.find(release.source.location);
    const bool isCurrent = known != packages_.end() && known->second.release.pin == release.pin;
    Package package = isCurrent ? known->second : restore(release.source, release.pin);
    package.release.source = release.source;
    const MarketplaceCopy& copy = copies_.serving();
    if (const MarketplaceEntry* entry = copy.find(release.source.location);
        !isCurrent && entry != nullptr && entry->location.kind == PluginLocation::Kind::Local && restored_ &&
        restored_->find(entry->manifest.name) == nullptr) {
      throw Error(ExitCode::Refused,
                  fmt::format("{} does not list {} at {}", name_, entry->manifest.name, release.pin.resolved),
                  "tell the marketplace's owner");
    }
    package.allowedMarketplaces = copy.manifest.allowedMarketplaces;
    return package;
  }

  Package restore(const Source& source, const Pin& pin) override {
    const std::string& name = source.location;
    const Source holder = pin.resolved.empty() ? copies_.source() : resolvedSourceOf(source, pin);
    auto entry = holder.location == copies_.source().location ? std::nullopt : remoteEntry(name);
    if (const auto url = entry ? Url::parse(entry->location.url) : std::nullopt) {
      // The lock has a mask for a credential in the entry's URL.
      context_.secretUrls.lend(webSourceOf(url->resource()));
    }
    if (entry && entry->location.kind == PluginLocation::Kind::Npm) {
      context_.npmTarballs[holder.location] = npmPackageOf(entry->location);
    }
    Package package = sources_.restore(holder, pin);
    entry = entry ? entry : localEntryIn(package, name);
    if (!entry && pin.resolved.empty()) {
      throw Error(ExitCode::Refused, fmt::format("{} no longer holds {}", name_, name),
                  fmt::format("remove it with `skills remove {}`", name));
    }
    // With no entry to be had, the plugin speaks for itself.
    const MarketplaceEntry bare{.manifest = {.name = name}, .location = {.kind = PluginLocation::Kind::Git}};
    package = packageOfEntry(std::move(package), entry.value_or(bare));
    package.release.source = source;
    package.release.pin = pin;
    return package;
  }

  MarketplaceSummary refresh(CatalogImport /*import*/) override {
    if (const auto note = copies_.confirmKept();
        note && catalog().revision() == catalogRevisionOf(note->pin)) {
      return {.ownName = note->ownName, .plugins = catalog().size()};
    }
    const MarketplaceCopy& copy = context_.options.offline ? copies_.serving() : copies_.latest();
    if (const std::string revision = catalogRevisionOf(copy.package.release.pin);
        catalog().revision() != revision) {
      for (const std::string& warning : copy.manifest.warnings) {
        context_.reporter.warn(warning);
      }
      if (!copy.hasDescriptions) {
        fetchDescriptions(copy.package, copy.manifest);
      }
      catalog().importEntries(catalogOf(copy.package, copy.manifest), revision);
    }
    return {.ownName = copy.manifest.name, .plugins = catalog().size()};
  }

  SearchIndex& catalog() override {
    return catalog_ ? *catalog_
                    : catalog_.emplace(copies_.isLocal() ? Path() : copies_.folder() / "catalog.sqlite");
  }

 private:
  const MarketplaceEntry& entryOf(const std::string& name) {
    const MarketplaceCopy& copy = copies_.serving();
    if (const MarketplaceEntry* entry = copy.find(name)) {
      return *entry;
    }
    const std::string newName = printableLine(nameAfterRenames(copy.manifest, name));
    if (newName == name) {
      throw Error(ExitCode::Refused, fmt::format("{} was removed from {}", name, name_),
                  "look for another with `skills search`");
    }
    throw Error(ExitCode::Refused, fmt::format("{} is now called {} in {}", name, newName, name_),
                fmt::format("run `skills add {}` or, if it is installed, `skills update {}`",
                            shellQuote(newName + "@" + name_), name));
  }

  /// The entry of a marketplace that holds the plugin itself.
  std::optional<MarketplaceEntry> localEntryIn(const Package& package, const std::string& name) {
    if (!restored_ || restored_->package.tree != package.tree || restored_->package.base != package.base) {
      auto manifest = readMarketplace(*package.tree, package.base);
      if (!manifest && package.release.source.location == copies_.source().location) {
        manifest = impliedMarketplace(package);
      }
      restored_ = {package, std::move(manifest).value_or(MarketplaceManifest())};
    }
    const MarketplaceEntry* entry = restored_->find(name);
    const bool isLocal =
        entry != nullptr && entry->problem.empty() && entry->location.kind == PluginLocation::Kind::Local;
    return isLocal ? std::optional(*entry) : std::nullopt;
  }

  /// The pin does not hold the entry, which may list skills. A restore does without it if it must.
  std::optional<MarketplaceEntry> remoteEntry(const std::string& name) {
    try {
      const MarketplaceCopy* kept = copies_.kept();
      const MarketplaceEntry* entry = (kept != nullptr ? *kept : copies_.latest()).find(name);
      const bool isRemote = entry != nullptr && entry->location.kind != PluginLocation::Kind::Local;
      return isRemote ? std::optional(*entry) : std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  SourceContext& context_;
  Provider& sources_;
  std::string name_;
  MarketplaceCopies copies_;
  std::map<std::string, Package> packages_;
  /// Kept, because the next plugin of a lock is mostly pinned to the same commit.
  std::optional<MarketplaceCopy> restored_;
  std::optional<SearchIndex> catalog_;
};

}  // namespace

std::unique_ptr<MarketplaceReader> makeManifestReader(SourceContext& context, Provider& sources,
                                                      const MarketplaceSpec& spec) {
  return std::make_unique<ManifestReader>(context, sources, spec);
}

}  // namespace skills
