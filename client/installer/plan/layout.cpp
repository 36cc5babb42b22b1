#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/installer/plan/survey.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"

namespace skills {

std::optional<Path> Layout::destination(const std::string& pluginId, const std::string& agent) {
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

const Path& Layout::resolved(const Path& folder) {
  const auto known = resolved_.find(folder.string());
  return known != resolved_.end() ? known->second
                                  : resolved_.emplace(folder.string(), resolveLinks(folder)).first->second;
}

Located Layout::locate(const Installation& plugin, const Placement& placement) {
  Located item{placement, placement.isSkill() && context_.scope.isGlobal() && !plugin.copy};
  if (placement.liveFolder) {
    item.sourceFolder = placement.liveFolder;
  }
  if (!placement.isSkill()) {
    const auto realOf = [&](const Path& path) { return resolved(path.parent()) / path.fileName(); };
    const bool parked = !placement.parkedAt.empty();
    const Path& path = parked ? placement.parkedAt : placement.path;
    item.places = {{path, realOf(path), realOf(placement.path), {}, parked}};
    return item;
  }

  const auto placeIn = [&](const Path& folder, bool parked) -> Place& {
    Path real = resolved(folder) / item.name;
    Place* place =
        findIf(item.places, [&](const Place& known) { return known.claim.string() == real.string(); });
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
      if (const std::optional<Path> folder = destination(plugin.id, agent)) {
        placeIn(*folder, contains(placement.parked, agent)).agents.push_back(agent);
      }
    }
  }
  for (Place& place : item.places) {
    if (place.parked) {
      const Path parking = parkingFolderOf(place.path.parent());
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

void requireInsideProject(const ScopeContext& context, const Path& path, const Path& real, bool force,
                          Records& records) {
  const Path& root = context.scope.root;
  if (!context.scope.isProject() || path.string() == real.string() || !isWithin(path, root) ||
      (isWithin(real, root) && !contains(real.relativeTo(root).parts(), ".git")) ||
      records.isMarked(PathMark::Approved, real.parent())) {
    return;
  }
  if (!force) {
    throw Error(ExitCode::Refused,
                fmt::format("{} leads outside the project's files, to {}", context.environment.display(path),
                            real.string()),
                "remove the link, or pass `--force` if you made it and want to write there");
  }
  records.marks.emplace(PathMark::Approved, real.parent());
}

}  // namespace skills
