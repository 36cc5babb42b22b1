#pragma once

#include <vector>

#include "client/sources/package.hpp"
#include "client/sources/source_context.hpp"
#include "index/catalog/entry.hpp"

/// The entries of a git or local marketplace.
namespace skills {

/// Throws `Refused` for an entry that cannot be installed.
void requireInstallable(const MarketplaceEntry& entry);
/// Where an entry that is not local points.
Source remoteSourceOf(const MarketplaceEntry& entry, SourceContext& context);
/// Narrows the package that holds an entry's files to that entry's plugin.
Package packageOfEntry(Package holder, const MarketplaceEntry& entry);
/// What search shows of each entry. The skills of remote ones are unknown.
std::vector<CatalogEntry> catalogOf(const Package& marketplace, const MarketplaceManifest& manifest);

}  // namespace skills
