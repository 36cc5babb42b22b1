#include "client/model/locked_plugin.hpp"

#include <algorithm>

namespace skills {

void LockedPlugin::sortParts() {
  std::ranges::stable_sort(parts, {}, [](const Part& part) {
    return std::pair(part.kind, part.isSkill() ? std::string_view(part.name) : std::string_view());
  });
}

std::span<const Part> LockedPlugin::partsOf(Part::Kind kind) const {
  return std::ranges::equal_range(parts, kind, {}, &Part::kind);
}

const Part* LockedPlugin::find(Part::Kind kind, std::string_view partName) const {
  const std::span<const Part> range = partsOf(kind);
  const auto found = kind == Part::Kind::Skill ? std::ranges::lower_bound(range, partName, {}, &Part::name)
                                               : std::ranges::find(range, partName, &Part::name);
  return found != range.end() && found->name == partName ? &*found : nullptr;
}

LockedPlugin LockedPlugin::asDependency() const {
  LockedPlugin plugin = *this;
  plugin.direct = false;
  plugin.source.range.clear();
  return plugin;
}

void carryApprovals(const LockedPlugin& recorded, LockedPlugin& locked) {
  for (Part& part : locked.parts) {
    const Part* agreed = part.isServer() ? recorded.find(part.kind, part.name) : nullptr;
    part.approved = agreed != nullptr && agreed->approved && agreed->hasContentOf(part);
  }
}

std::string portablePath(const fs::path& path, const fs::path& projectRoot) {
  if (projectRoot.empty()) {
    return path.string();
  }
  const std::string relative = path.lexically_relative(projectRoot).generic_string();
  return relative == "." || relative == ".." || relative.starts_with("../") ? relative : "./" + relative;
}

std::string pluginId(const Source& source, std::string_view nameInSource, const fs::path& projectRoot) {
  const std::string identity =
      source.kind->local ? portablePath(source.location, projectRoot) : source.identity();
  return nameInSource.empty() ? identity : identity + "::" + std::string(nameInSource);
}

std::string pluginId(const Dependency& dependency) {
  return dependency.marketplace.empty() ? dependency.name : dependency.name + "@" + dependency.marketplace;
}

}  // namespace skills
