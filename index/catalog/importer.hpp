#pragma once

#include <string_view>
#include <vector>

#include "index/catalog/search_index.hpp"

namespace skills {

class Database;

/// The writing half of `SearchIndex`. The caller holds the database's lock.
void importCatalogShards(Database& database, std::vector<ShardListing> shards, const ShardFetcher& fetch,
                         std::string_view revision, Reporter& reporter);
void importCatalogEntries(Database& database, const std::vector<CatalogEntry>& entries,
                          std::string_view revision);

}  // namespace skills
