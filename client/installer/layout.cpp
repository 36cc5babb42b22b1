#include "client/installer/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/files/file_moves.hpp"

namespace skills {

std::optional<fs::path> Layout::destination(const std::string& familyId, const std::string& agent) {
  if (const auto recorded = records_.destinations.find({familyId, agent});
      recorded != records_.destinations.end()) {
    return recorded->second;
  }
  const auto [entry, isNew] = destinations_.try_emplace(agent);
  if (isNew && findAgent(agent) != nullptr) {
    entry->second = destinationOf(agent, context_.scope, context_.environment);
  }
  return entry->second;
}

const fs::path& Layout::resolved(const fs::path& folder) {
  const auto known = resolved_.find(folder.native());
  return known != resolved_.end() ? known->second
                                  : resolved_.emplace(folder.native(), resolveLinks(folder)).first->second;
}

Item Layout::itemOf(const FamilyState& family, const SkillState& skill) {
  Item item{.name = skill.folder.text(),
            .linked = context_.scope.kind == Scope::Kind::Global && !family.copy,
            .digest = skill.digest,
            .files = skill.files ? &*skill.files : nullptr,
            .liveFolder = skill.liveFolder,
            .sourceFolder = skill.liveFolder ? skill.liveFolder : skill.sourceFolder,
            .keepEdits = skill.keepEdits};
  const auto placeIn = [&](const fs::path& folder, bool parked) -> Place& {
    fs::path real = resolved(folder) / item.name;
    Place* place =
        findIf(item.places, [&](const Place& known) { return known.claim.native() == real.native(); });
    if (place == nullptr) {
      return item.places.emplace_back(Place{folder / item.name, real, real, {}, parked});
    }
    place->parked = place->parked && parked;
    return *place;
  };
  if (context_.scope.kind == Scope::Kind::Directory) {
    placeIn(context_.scope.root, !skill.parked.empty());
  } else {
    std::vector<std::string> agents = skill.agents;
    sortAgents(agents);
    for (const std::string& agent : agents) {
      if (const std::optional<fs::path> folder = destination(family.id, agent)) {
        placeIn(*folder, contains(skill.parked, agent)).agents.push_back(agent);
      }
    }
  }
  for (Place& place : item.places) {
    if (place.parked) {
      const fs::path parking = parkingFolderOf(place.path.parent_path());
      place.path = parking / item.name;
      place.real = resolved(parking) / item.name;
    }
  }
  std::stable_partition(item.places.begin(), item.places.end(),
                        [](const Place& place) { return !place.parked; });
  return item;
}

Item Layout::itemOf(const AssetState& asset) {
  const fs::path real = resolved(asset.path.parent_path()) / asset.path.filename();
  return {.name = asset.label,
          .isSkill = false,
          .isFolder = asset.isFolder,
          .digest = asset.digest,
          .files = asset.files ? &*asset.files : nullptr,
          .places = {{asset.path, real, real}}};
}

std::vector<Item> Layout::itemsOf(const FamilyState& family) {
  std::vector<Item> items;
  items.reserve(family.skills.size() + family.assets.size());
  for (const SkillState& skill : family.skills) {
    items.push_back(itemOf(family, skill));
  }
  for (const AssetState& asset : family.assets) {
    items.push_back(itemOf(asset));
  }
  return items;
}

void requireInsideProject(const ScopeContext& context, const fs::path& path, const fs::path& real, bool force,
                          Records& records) {
  const fs::path& root = context.scope.root;
  if (context.scope.kind != Scope::Kind::Project || path.native() == real.native() || !isWithin(path, root) ||
      (isWithin(real, root) && !contains(real.lexically_relative(root), ".git")) ||
      records.isMarked(PathMark::Approved, real.parent_path())) {
    return;
  }
  if (!force) {
    throw Error(ExitCode::Refused,
                fmt::format("{} leads outside the project's files, to {}", context.environment.display(path),
                            real.string()),
                "remove the link, or pass `--force` if you made it and want to write there");
  }
  records.marks.emplace(PathMark::Approved, real.parent_path());
}

}  // namespace skills
