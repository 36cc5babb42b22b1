#include "index/catalog/tally.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "support/sqlite.hpp"

namespace skills {

PluginTally::Slot& PluginTally::slotFor(std::string_view name) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t index = std::hash<std::string_view>{}(name)&mask;
  while (slots_[index].lastPlugin != 0 && slots_[index].name != name) {
    index = (index + 1) & mask;
  }
  return slots_[index];
}

void PluginTally::grow() {
  constexpr std::size_t fewestSlots = 64;
  for (Slot& slot : std::exchange(slots_, std::vector<Slot>(std::max(fewestSlots, 2 * slots_.size())))) {
    if (slot.lastPlugin != 0) {
      Slot& place = slotFor(slot.name);
      place = std::move(slot);
    }
  }
}

bool PluginTally::count(std::string_view name, std::uint64_t plugin, int change) {
  if (2 * size_ >= slots_.size()) {
    grow();
  }
  Slot& slot = slotFor(name);
  if (slot.lastPlugin == plugin) {
    return false;
  }
  if (slot.lastPlugin == 0) {
    slot.name = name;
    ++size_;
  }
  slot.lastPlugin = plugin;
  slot.change += change;
  return true;
}

void PluginTally::write(Database& database) {
  std::vector<Slot> changes = std::exchange(slots_, {});
  size_ = 0;
  std::erase_if(changes, [](const Slot& slot) { return slot.change == 0; });
  std::ranges::sort(changes, {}, &Slot::name);
  Statement add = database.prepare(
      fmt::format("INSERT INTO {} VALUES(?1, ?2) ON CONFLICT DO UPDATE SET plugins = plugins + ?2", table_));
  Statement dropUnused =
      database.prepare(fmt::format("DELETE FROM {} WHERE name = ? AND plugins <= 0", table_));
  for (const Slot& slot : changes) {
    add.bind(slot.name, slot.change).run();
    if (slot.change < 0) {
      dropUnused.bind(slot.name).run();
    }
  }
}

}  // namespace skills
