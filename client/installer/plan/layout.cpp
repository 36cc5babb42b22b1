#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/installer/plan/survey.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"

namespace skills {

std::optional<fs::path> Layout::destination(const std::string& pluginId, const std::string& agent) {
  if (const auto recorded = records_.destinations.find({pluginId, agent});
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

Located Layout::locate(const Installation& plugin, const Placement& placement) {
  Located item{placement, placement.isSkill() && context_.scope.isGlobal() && !plugin.copy};
  if (placement.liveFolder) {
    item.sourceFolder = placement.liveFolder;
  }
  if (!placement.isSkill()) {
    const auto realOf = [&](const fs::path& path) { return resolved(path.parent_path()) / path.filename(); };
    const bool parked = !placement.parkedAt.empty();
    const fs::path& path = parked ? placement.parkedAt : placement.path;
    item.places = {{path, realOf(path), realOf(placement.path), {}, parked}};
    return item;
  }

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
    placeIn(context_.scope.root, !placement.parked.empty());
  } else {
    std::vector<std::string> agents = placement.agents;
    sortAgents(agents);
    for (const std::string& agent : agents) {
      if (const std::optional<fs::path> folder = destination(plugin.id, agent)) {
        placeIn(*folder, contains(placement.parked, agent)).agents.push_back(agent);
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

std::vector<Located> Layout::locate(const Installation& plugin) {
  std::map<std::string, std::size_t> builds;
  return mapped(plugin.placements, [&](const Placement& placement) {
    Located item = locate(plugin, placement);
    item.build = builds[placement.key()]++;
    return item;
  });
}

void requireInsideProject(const ScopeContext& context, const fs::path& path, const fs::path& real, bool force,
                          Records& records) {
  const fs::path& root = context.scope.root;
  if (!context.scope.isProject() || path.native() == real.native() || !isWithin(path, root) ||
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
