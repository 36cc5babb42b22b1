#pragma once

#include <string>
#include <vector>

#include "client/operations/inventory.hpp"
#include "support/json/json_fwd.hpp"

namespace skills {

/// One element of the array that `list --json` prints, which `add --json` adds to.
Json skillRowToJson(const InventoryRow& row, const Scope& scope);
/// Null for empty text.
Json textOrNull(const std::string& text);

}  // namespace skills
