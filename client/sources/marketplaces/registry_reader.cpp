#include <fmt/format.h>

#include "client/sources/marketplaces/marketplaces.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Release releaseOf(const Source& source, const PluginDocument& document, const PublishedVersion& version) {
  const PluginListing& listing = document.listing;
  return {.source = source,
          .name = listing.name,
          .description = printableLine(listing.description),
          .pin = {.version = version.version, .digest = version.archive.digest.text()},
          .trust = Trust::Signed,
          .date = version.date,
          .yanked = version.yanked,
          .revoked = version.revoked,
          .dependencies = version.dependencies,
          .upstream = printableLine(version.upstream),
          .publisher = printableLine(version.publisher),
          .reviewers = mapped(version.reviews,
                              [](const PublishedReview& review) { return printableLine(review.reviewer); }),
          .deprecated = document.deprecated ? printableLine(document.deprecated->text()) : ""};
}

class RegistryReader : public MarketplaceReader {
 public:
  RegistryReader(SourceContext& context, RegistryAddress address)
      : context_(context), address_(std::move(address)), client_(address_, context.registries()) {}

  bool offers(const std::string& name) override { return documentOf(name) != nullptr; }

  std::vector<Release> releases(const Source& source) override {
    std::vector<Release> releases;
    const PluginDocument& document = *documentOf(source.location);
    for (const PublishedVersion& version : document.versions) {
      releases.push_back(releaseOf(source, document, version));
      sizes_[version.archive.digest] = version.archive.size;
    }
    return releases;
  }

  void prefetchReleases(const std::vector<Source>& sources) override {
    std::vector<std::string> names;
    for (const Source& source : sources) {
      if (isRegistryName(source.location)) {
        names.push_back(source.location);
      }
    }
    client_.prefetchPlugins(names);
  }

  void prefetchPackages(const std::vector<Release>& releases) override {
    std::vector<WantedArchive> archives;
    for (const Release& release : releases) {
      if (!isEmbedded() && !release.revoked) {
        archives.push_back(archiveOf(release));
      }
    }
    client_.prefetchArchives(archives);
  }

  Package open(const Release& release) override {
    const WantedArchive archive = archiveOf(release);
    const auto reason = client_.knownRevocation(release.name, release.pin.version, archive.reference.digest);
    if (const auto revoked = release.revoked ? release.revoked : reason) {
      throw Error(
          ExitCode::Refused,
          fmt::format("{} {} is revoked: {}", release.name, release.pin.version, printableLine(*revoked)),
          fmt::format("`skills info {}` shows its other versions", release.source.identity()));
    }
    Package package{.release = release, .tree = client_.openArchive(archive)};
    package.plugin = readPlugin(*package.tree, {}).value_or(Plugin{.manifest = {.name = release.name}});
    return package;
  }

  Package restore(const Source& source, const Pin& pin) override {
    Release release{.source = source, .name = source.location, .pin = pin, .trust = Trust::Signed};
    // Each build packs the starter anew, so a version says more there than an archive's digest.
    if (const PublishedVersion* version = isEmbedded() ? versionOf(source, pin) : nullptr) {
      release.pin.digest = version->archive.digest.text();
    }
    Package package = open(release);
    package.release.pin = pin;
    if (package.plugin) {
      package.release.description = printableLine(package.plugin->manifest.description);
      package.release.dependencies = package.plugin->manifest.dependencies;
    }
    return package;
  }

  RevocationStatus revocation(const Source& source, const Pin& pin) override {
    const PublishedVersion* version = nullptr;
    bool answered = true;
    try {
      version = versionOf(source, pin);
    } catch (const Error&) {
      answered = false;
    }
    const auto digest = Digest::parse(pin.digest);
    const bool current = answered && (isEmbedded() || !context_.options.offline);
    const bool contradicted = version == nullptr ? current : digest != version->archive.digest;
    if (contradicted && !isEmbedded()) {
      throw Error(ExitCode::Unverified,
                  fmt::format("{} has not signed {} {} with the pinned digest", address_.name,
                              source.location, printableLine(pin.version)),
                  "restore the lock from version control, or add the plugin again");
    }
    const bool revoked = version != nullptr && version->revoked;
    return {revoked ? version->revoked : client_.knownRevocation(source.location, pin.version, digest),
            current};
  }

  MarketplaceSummary refresh(CatalogImport import) override {
    client_.refresh();
    MarketplaceSummary summary;
    if (import == CatalogImport::Always || client_.isSmall()) {
      client_.updateCatalog(catalog());
      summary.plugins = catalog().size();
    }
    return summary;
  }

  SearchIndex& catalog() override {
    if (catalog_) {
      return *catalog_;
    }
    if (isEmbedded()) {
      SearchIndex& index = catalog_.emplace(Path());
      client_.updateCatalog(index);
      return index;
    }
    return catalog_.emplace(cacheFolderFor(context_, "marketplaces", address_.fingerprint.hex(),
                                           "catalogue of " + address_.name) /
                            "catalog.sqlite");
  }

 private:
  bool isEmbedded() const { return !address_.embedded.empty(); }

  const PluginDocument* documentOf(const std::string& name) {
    const PluginDocument* document = isRegistryName(name) ? client_.plugin(name) : nullptr;
    return document != nullptr && !document->versions.empty() ? document : nullptr;
  }

  const PublishedVersion* versionOf(const Source& source, const Pin& pin) {
    const PluginDocument* document = documentOf(source.location);
    return document == nullptr ? nullptr : document->find(pin.version);
  }

  WantedArchive archiveOf(const Release& release) {
    const Digest digest = pinnedDigest(release.pin, release.name);
    return {.reference = {digest, sizes_[digest]}, .label = release.name + " " + release.pin.version};
  }

  SourceContext& context_;
  RegistryAddress address_;
  RegistryClient client_;
  std::map<Digest, std::uint64_t> sizes_;
  std::optional<SearchIndex> catalog_;
};

}  // namespace

RegistryAddress registryAddressOf(const MarketplaceSpec& spec, const Environment& environment) {
  RegistryAddress address{.name = spec.name,
                          .locations = {spec.source},
                          .fingerprint = Digest::parse(spec.fingerprint).value_or(Digest()),
                          .token = environment.get(spec.tokenEnv).value_or("")};
  append(address.locations, spec.mirrors);
  return address;
}

std::unique_ptr<MarketplaceReader> makeRegistryReader(SourceContext& context, RegistryAddress address) {
  return std::make_unique<RegistryReader>(context, std::move(address));
}

}  // namespace skills
