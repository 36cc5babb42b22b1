#pragma once

#include "client/installer/item_content.hpp"
#include "client/installer/planning.hpp"

namespace skills {

/// On whose behalf a place is written or cleared.
struct Displacer {
  Planning& planning;
  Request::Edits edits;
  /// Both null for an item that is dropped.
  const Item* item;
  const ItemContent* content;
};

/// Adds a step at `place`, having decided whether what stands there is the user's work, and whether it takes
/// their consent to displace it.
void addDisplacingStep(const Displacer& displacer, const Place& place, Step step);

}  // namespace skills
