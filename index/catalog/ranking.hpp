#pragma once

#include <string_view>
#include <vector>

#include "index/catalog/entry.hpp"
#include "index/catalog/terms.hpp"

namespace skills {

/// How well an entry answers a query; 0 if not at all. Nothing here depends on the catalogue that holds the
/// entry.
double scoreEntry(const CatalogEntry& entry, const std::vector<SearchTerm>& terms,
                  std::string_view queryText);

}  // namespace skills
