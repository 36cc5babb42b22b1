#pragma once

#include <vector>

#include "client/browse/shelf.hpp"

namespace skills {

/// Goes through the item's actions, and then back to none.
void tickNext(Ticks& ticks, const ShelfItem& item);
/// Ticks for removal on the Installed tab, and never on the others. If all are ticked already, unticks them.
void tickAll(Ticks& ticks, const std::vector<ShelfItem>& items, BrowseTab tab);

}  // namespace skills
