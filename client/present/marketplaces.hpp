#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/sources/marketplace.hpp"
#include "client/sources/web/public_directory.hpp"
#include "client/ui/terminal.hpp"

namespace skills {

/// What a search found in the marketplaces, then in the public directory.
void presentListings(Terminal& terminal, const std::vector<Listing>& listings,
                     const std::vector<DirectoryHit>& hits);

void presentMarketplaces(Terminal& terminal, const std::vector<KnownMarketplace>& marketplaces);
void presentAddedMarketplace(Terminal& terminal, const MarketplaceSpec& spec,
                             const MarketplaceSummary& summary, bool dryRun);

struct MarketplaceUpdate {
  std::string name;
  std::uint64_t plugins = 0;
  std::optional<Error> failure;
};

/// Each is shown as it ends, since the next may take a while.
void presentMarketplaceUpdate(Terminal& terminal, const MarketplaceUpdate& update);
void presentMarketplaceUpdatesAsJson(Terminal& terminal, const std::vector<MarketplaceUpdate>& updates);

}  // namespace skills
