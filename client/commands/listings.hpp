#pragma once

#include <vector>

#include "client/commands/command.hpp"
#include "client/sources/marketplace.hpp"
#include "client/ui/terminal.hpp"

/// What `search` and `find` share.
namespace skills {

PositionalSpec searchWords();
std::vector<OptionSpec> searchOptions();
ListingQuery listingQueryOf(const Arguments& arguments);
/// Says so on stderr if the limit left some out.
std::vector<Listing> searchMarketplaces(Session& session, ListingQuery query);

Json listingsToJson(const std::vector<Listing>& listings);
Table listingsToTable(const std::vector<Listing>& listings);

}  // namespace skills
