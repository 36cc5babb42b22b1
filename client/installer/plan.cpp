#include "client/installer/plan.hpp"

#include <algorithm>
#include <array>

namespace skills {

std::string_view describe(ItemChange change) {
  constexpr std::array words{"unchanged", "added", "changed", "merged", "replaced", "dropped"};
  return words.at(static_cast<std::size_t>(change));
}

bool PlannedFamily::changes() const {
  const auto changed = [](const auto& item) { return item.change != ItemChange::Unchanged; };
  return std::ranges::any_of(skills, changed) || std::ranges::any_of(extras, changed);
}

bool Plan::needsConsent() const {
  return std::ranges::any_of(occupied, &OccupiedPlace::needsConsent);
}

}  // namespace skills
