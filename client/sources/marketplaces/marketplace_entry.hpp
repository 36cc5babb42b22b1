#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/sources/provider.hpp"
#include "index/catalog/entry.hpp"
#include "registry-schema/plugins/marketplace_manifest.hpp"

/// The entries of a git or local marketplace.

namespace skills {

/// The repository that holds an entry's files. Empty if it is no repository.
std::optional<Source> repositoryOfEntry(const Source& marketplace, const MarketplaceEntry& entry);

/// The repositories that entries point at, for a prefetch.
std::vector<Source> gitSourcesOf(const std::vector<MarketplaceEntry>& entries);
/// An entry's plugin, from the marketplace's own files or from where it points. Throws `Refused` for an entry
/// that cannot be installed.
Package openEntry(const Package& marketplace, const MarketplaceEntry& entry, Provider& sources,
                  SourceContext& context);
/// Narrows the package that holds an entry's files to that entry's plugin.
Package packageOfEntry(Package holder, const MarketplaceEntry& entry);
/// Fetches all that `catalogOf` reads, so that a broken connection is never taken for a broken plugin.
void fetchDescriptions(const Package& marketplace, const MarketplaceManifest& manifest);
/// What search shows of each entry. The skills of remote ones are unknown.
std::vector<CatalogEntry> catalogOf(const Package& marketplace, const MarketplaceManifest& manifest);

/// For a source without a marketplace.json: its plugins, and each skill outside them as a plugin of its own.
MarketplaceManifest impliedMarketplace(const Package& package);

struct NpmTarball {
  std::string url;
  std::string integrity;
  std::string shasum;  ///< Older packages state only this.
};

/// The package of a marketplace's `npm` entry, without its version or an alias.
NpmPackage npmPackageOf(const PluginLocation& location);
/// The tarball that npm would choose for that entry.
NpmTarball findNpmTarball(const PluginLocation& location, SourceContext& context);
/// Throws `Unverified` unless `content` has the strongest of the hashes that the registry states.
void requireIntegrity(const NpmTarball& tarball, const Blob& content);

}  // namespace skills
