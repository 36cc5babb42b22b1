#include "client/model/records.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text/text.hpp"

namespace skills {
namespace {

auto positionOf(auto& plugins, const std::string& id) {
  return std::ranges::lower_bound(plugins, id, {}, &Installation::id);
}

}  // namespace

const Installation* Records::find(const std::string& id) const {
  const auto position = positionOf(plugins, id);
  return position != plugins.end() && position->id == id ? &*position : nullptr;
}

void Records::put(const Installation& plugin) {
  Installation record = plugin;
  for (Placement& placement : record.placements) {
    placement.loadedAs = LoadedAs::Nothing;
    placement.sourceFolder.reset();
    placement.edits = Edits::Keep;
    placement.moved.clear();
  }
  const auto position = positionOf(plugins, plugin.id);
  if (find(plugin.id) != nullptr) {
    *position = std::move(record);
  } else {
    plugins.insert(position, std::move(record));
  }
}

void Records::erase(const std::string& id) {
  auto destination = destinations.lower_bound({id, ""});
  while (destination != destinations.end() && destination->first.first == id) {
    destination = destinations.erase(destination);
  }
  if (find(id) != nullptr) {
    plugins.erase(positionOf(plugins, id));
  }
}

std::string settingIdentity(const Setting& setting) {
  return fmt::format("{}\n{}\n{}", setting.file.string(), join(setting.keys, "\n"),
                     setting.shape == Setting::Shape::Element ? setting.value : "");
}

}  // namespace skills
