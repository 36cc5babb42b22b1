#include <fmt/format.h>

#include <map>
#include <utility>

#include "client/sources/marketplace_entry.hpp"
#include "client/sources/marketplace_reader.hpp"
#include "client/sources/source_context.hpp"
#include "support/collections.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace skills {
namespace {

constexpr std::int64_t copyFormatVersion = 1;

/// A marketplace's files at one moment.
struct Copy {
  Package package;
  MarketplaceManifest manifest;

  const MarketplaceEntry* find(const std::string& name) const {
    return findIf(manifest.entries,
                  [&](const MarketplaceEntry& entry) { return entry.manifest.name == name; });
  }
};

/// The last copy that was read whole.
struct KeptCopy {
  std::string source;
  Pin pin;
  Time checked;
};

class ManifestReader : public MarketplaceReader {
 public:
  ManifestReader(SourceContext& context, Provider& sources, MarketplaceSpec spec)
      : context_(context),
        sources_(sources),
        spec_(std::move(spec)),
        source_(parseStoredSource(spec_.source, "/")) {}

  bool offers(const std::string& name) override {
    const Copy& copy = serving();
    return copy.find(name) != nullptr || copy.manifest.renames.contains(name);
  }

  std::vector<Release> releases(const Source& source) override { return {currentPackage(source).release}; }

  void prefetchReleases(const std::vector<Source>& sources) override {
    std::vector<MarketplaceEntry> entries;
    for (const Source& source : sources) {
      if (const MarketplaceEntry* entry = serving().find(source.location)) {
        entries.push_back(*entry);
      }
    }
    sources_.prefetchReleases(gitSourcesOf(entries));
  }

  Package open(const Release& release) override {
    const auto known = packages_.find(release.source.location);
    const bool isCurrent = known != packages_.end() && known->second.release.pin == release.pin;
    return isCurrent ? known->second : restore(release.source, release.pin);
  }

  Package restore(const Source& source, const Pin& pin) override {
    const Source holder = pin.resolved.empty() ? source_ : resolvedSourceOf(source, pin);
    Package package = sources_.restore(holder, pin);
    // A marketplace that holds the plugin says, at that very commit, what the plugin is made of.
    std::optional<MarketplaceEntry> entry;
    if (holder.location == source_.location) {
      entry = localEntry(package, source.location);
    }
    if (!entry && pin.resolved.empty()) {
      throw Error(ExitCode::Refused, fmt::format("{} no longer holds {}", spec_.name, source.location),
                  fmt::format("remove it with `skills remove {}`", source.location));
    }
    package = packageOfEntry(std::move(package), entry ? *entry : remoteEntry(source.location));
    package.release.source = source;
    package.release.pin = pin;
    return package;
  }

  MarketplaceSummary refresh(CatalogImport /*import*/) override {
    const Copy& copy = context_.options.offline ? serving() : latest();
    const Pin& pin = copy.package.release.pin;
    const std::string revision = isLocal() ? "local" : pin.commit + pin.digest;
    if (catalog().revision() != revision) {
      for (const std::string& warning : copy.manifest.warnings) {
        context_.reporter.warn(warning);
      }
      catalog().importEntries(catalogOf(copy.package, copy.manifest), revision);
    }
    return {.ownName = copy.manifest.name, .plugins = copy.manifest.entries.size(), .trust = trustOf(spec_)};
  }

  SearchIndex& catalog() override {
    // A folder can change at any time, so its catalogue is never kept.
    return catalog_ ? *catalog_ : catalog_.emplace(isLocal() ? fs::path() : folder() / "catalog.sqlite");
  }

 private:
  bool isLocal() const { return trustOf(source_.kind) == Trust::Local; }
  fs::path folder() { return cacheFolderFor(context_, "marketplaces", spec_.source, spec_.source); }

  Copy copyOf(Package package) const {
    auto manifest = readMarketplace(*package.tree, package.base);
    if (!manifest) {
      throw Error(ExitCode::Refused,
                  fmt::format("{} is not a marketplace: it has no {}, nor a signed index", spec_.source,
                              marketplaceManifestPlaces().front()),
                  fmt::format("to install its skills, run `skills add {}`", shellQuote(spec_.source)));
    }
    return {std::move(package), std::move(*manifest)};
  }

  std::optional<KeptCopy> kept() {
    const auto bytes = isLocal() ? std::nullopt : readFileIfExists(folder() / "copy.json");
    try {
      const JsonOrigin origin{"copy.json"};
      const Json document = parseJson(bytes.value_or(""), origin);
      const JsonReader reader(document, origin);
      reader.requireFormatVersion(copyFormatVersion);
      return KeptCopy{.source = reader.stringOr("source"),
                      .pin = {.commit = reader.stringOr("commit"), .digest = reader.stringOr("digest")},
                      .checked = parseTime(reader.stringOr("checked")).value_or(Time())};
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  void keep(const Release& release) {
    replaceFile(folder() / "copy.json", prettyJson({{"formatVersion", copyFormatVersion},
                                                    {"source", release.source.text()},
                                                    {"commit", release.pin.commit},
                                                    {"digest", release.pin.digest},
                                                    {"checked", formatTime(currentTime())}}));
  }

  /// Asks the source, once. A failure names the age of the kept copy.
  const Copy& latest() {
    if (!latest_ && !failure_) {
      try {
        Copy copy = copyOf(sources_.open(sources_.releases(source_).front()));
        if (!isLocal() && !context_.options.offline) {
          fetchDescriptions(copy.package, copy.manifest);
          keep(copy.package.release);
        }
        latest_ = std::move(copy);
      } catch (const Error& error) {
        const auto old = kept();
        const std::string age =
            old ? fmt::format(" (its copy is {} old)", formatDuration(currentTime() - old->checked)) : "";
        failure_ = error.within(fmt::format("marketplace {}{}", spec_.name, age));
      }
    }
    if (!latest_) {
      throw Error(failure_.value());
    }
    return *latest_;
  }

  const Copy* keptCopy() {
    if (const auto old = kept_ ? std::nullopt : kept()) {
      kept_ = copyOf(sources_.restore(parseStoredSource(old->source, "/"), old->pin));
    }
    return kept_ ? &*kept_ : nullptr;
  }

  /// The latest copy, or the kept one where the command can do with it.
  const Copy& serving() {
    if (const Copy* copy = context_.options.offline ? keptCopy() : nullptr) {
      return *copy;
    }
    try {
      return latest();
    } catch (const Error& error) {
      if (context_.demand.extent == Demand::Extent::Versions || !kept()) {
        throw;
      }
      if (!std::exchange(warned_, true)) {
        context_.reporter.warn(fmt::format("{}; using that copy", error.what()));
      }
      return *keptCopy();
    }
  }

  const MarketplaceEntry& entryOf(const std::string& name) {
    const Copy& copy = serving();
    if (const MarketplaceEntry* entry = copy.find(name)) {
      return *entry;
    }
    const std::string newName = printableLine(copy.manifest.renames.at(name));
    if (newName.empty()) {
      throw Error(ExitCode::Refused, fmt::format("{} was removed from {}", name, spec_.name),
                  "look for another with `skills search`");
    }
    throw Error(ExitCode::Refused, fmt::format("{} is now called {} in {}", name, newName, spec_.name),
                fmt::format("run `skills add {}`", shellQuote(newName + "@" + spec_.name)));
  }

  const Package& currentPackage(const Source& source) {
    if (const auto known = packages_.find(source.location); known != packages_.end()) {
      return known->second;
    }
    Package package = openEntry(serving().package, entryOf(source.location), sources_, context_);
    if (package.release.trust != Trust::Local) {
      package.release.pin.resolved = package.release.source.text();
    }
    package.release.source = source;
    return packages_[source.location] = std::move(package);
  }

  static Source resolvedSourceOf(const Source& source, const Pin& pin) {
    Source resolved = parseStoredSource(pin.resolved, "/");
    if (resolved.kind != Source::Kind::Git && resolved.kind != Source::Kind::Web) {
      throw Error(ExitCode::Unverified,
                  fmt::format("the pin of {} names no repository or URL", source.identity()),
                  "restore the lock from version control, or add the plugin again");
    }
    return resolved;
  }

  static std::optional<MarketplaceEntry> localEntry(const Package& package, const std::string& name) {
    const Copy copy{package, readMarketplace(*package.tree, package.base).value_or(MarketplaceManifest())};
    const MarketplaceEntry* entry = copy.find(name);
    if (entry == nullptr || !entry->problem.empty() || entry->location.kind != PluginLocation::Kind::Local) {
      return std::nullopt;
    }
    return *entry;
  }

  /// A remote entry may list skills. Where the marketplace is out of reach, the plugin speaks for itself.
  MarketplaceEntry remoteEntry(const std::string& name) {
    MarketplaceEntry bare{.manifest = {.name = name}, .location = {.kind = PluginLocation::Kind::Git}};
    try {
      const Copy* copy = keptCopy();
      const MarketplaceEntry* entry = (copy != nullptr ? *copy : latest()).find(name);
      return entry != nullptr && entry->location.kind != PluginLocation::Kind::Local ? *entry : bare;
    } catch (const Error&) {
      return bare;
    }
  }

  SourceContext& context_;
  Provider& sources_;
  MarketplaceSpec spec_;
  Source source_;
  std::optional<Copy> latest_;
  std::optional<Copy> kept_;
  std::optional<Error> failure_;
  bool warned_ = false;
  std::map<std::string, Package> packages_;
  std::optional<SearchIndex> catalog_;
};

}  // namespace

std::unique_ptr<MarketplaceReader> makeManifestReader(SourceContext& context, Provider& sources,
                                                      MarketplaceSpec spec) {
  return std::make_unique<ManifestReader>(context, sources, std::move(spec));
}

}  // namespace skills
