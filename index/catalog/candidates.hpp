#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "index/catalog/search_index.hpp"
#include "index/catalog/terms.hpp"

namespace skills {

/// The ids of the plugins worth scoring: every match in a small catalogue, and in a large one a bounded
/// number, taken first from where a match counts most.
std::set<std::int64_t> findCandidates(Database& catalog, const std::vector<SearchTerm>& terms,
                                      const SearchQuery& query);

}  // namespace skills
