#include "client/browse/ticking.hpp"

namespace skills {

void tickNext(Ticks& ticks, const ShelfItem& item) {
  const auto actions = item.actions();
  const auto ticked = ticks.find(item.id);
  if (ticked == ticks.end()) {
    ticks.emplace(item.id, Tick{item, actions.front()});
  } else if (ticked->second.action == actions.back()) {
    ticks.erase(ticked);
  } else {
    ticked->second.action = actions.back();
  }
}

void tickAll(Ticks& ticks, const std::vector<ShelfItem>& items, BrowseTab tab) {
  const std::size_t before = ticks.size();
  for (const auto& item : items) {
    if (tab == BrowseTab::Installed) {
      ticks.emplace(item.id, Tick{item, PluginAction::Remove});
    } else if (const PluginAction action = item.actions().front(); action != PluginAction::Remove) {
      ticks.emplace(item.id, Tick{item, action});
    }
  }
  if (ticks.size() == before) {
    for (const auto& item : items) {
      ticks.erase(item.id);
    }
  }
}

}  // namespace skills
