#include "client/workspace/inventory.hpp"

#include <map>
#include <set>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/agents/loading.hpp"
#include "client/parts/part_kind.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

/// Empty if `folder` is no skill.
std::string nameOfSkillAt(const Path& folder) {
  const Path file = folder / skillFileName;
  if (statusOfTarget(file).kind != FileKind::File) {
    return {};
  }
  std::string name;
  try {
    name = printableLine(parseSkillDocument(readFile(file, limits::skillDocumentBytes.value)).name());
  } catch (const Error&) {
    // It is listed by its folder, and `doctor` says what is wrong with it.
  }
  return name.empty() ? printableLine(folder.fileName()) : name;
}

/// Each skills folder of the scope, with the agents that have it as their destination.
std::map<Path, std::vector<std::string>> skillsFoldersOf(const Scope& scope, const Environment& environment) {
  if (scope.kind == Scope::Kind::Directory) {
    return {{scope.root, {}}};
  }
  std::map<Path, std::vector<std::string>> folders;
  for (const Agent& agent : agentTable()) {
    if (const auto folder = destinationOf(agent.key, scope, environment)) {
      folders[*folder].emplace_back(agent.key);
    }
  }
  return folders;
}

/// A folder that many agents share is credited to those that are installed, if any is.
std::vector<std::string> likelyReaders(const std::vector<std::string>& agents, const Workspace& workspace) {
  auto detected = filtered(agents, [&](const std::string& key) {
    return isAgentDetected(requireAgent(key), workspace.scope(), workspace.session().environment);
  });
  return detected.empty() ? agents : detected;
}

void addUnrecorded(const Workspace& workspace, std::vector<InventoryRow>& rows) {
  std::set<std::string> recorded;
  // A command can lie there as a skill, and a plugin as a folder.
  for (const LockedPlugin& plugin : workspace.plugins()) {
    const auto others = std::span(plugin.parts).subspan(plugin.skills().size());
    for (const Placement& placement :
         layOutParts(plugin, others, workspace.scope(), workspace.session().environment).placements) {
      recorded.insert(placement.path.string());
    }
  }
  for (const InventoryRow& row : rows) {
    for (const Path& place : row.places) {
      recorded.insert(place.string());
    }
  }
  std::map<std::string, InventoryRow> others;
  for (const auto& [folder, agents] : skillsFoldersOf(workspace.scope(), workspace.session().environment)) {
    std::optional<std::vector<std::string>> readers;
    for (const FolderEntry& entry : listFolder(folder)) {
      const Path place = folder / entry.name;
      const std::string name = recorded.contains(place.string()) ? "" : nameOfSkillAt(place);
      // A folder that is linked to another shows our skills a second time.
      if (name.empty() || recorded.contains(realPath(place).string())) {
        continue;
      }
      readers = readers ? readers : likelyReaders(agents, workspace);
      InventoryRow& row = others[name];
      row.name = name;
      row.places.push_back(place);
      append(row.agents, *readers);
    }
  }
  for (auto& [name, row] : others) {
    sortAgents(row.agents);
    rows.push_back(std::move(row));
  }
}

}  // namespace

std::optional<Path> placeInsidePlugin(const Workspace& workspace, const LockedPlugin& plugin,
                                      const Part& skill) {
  const Part* files = plugin.files();
  for (const std::string& agent : skill.agents) {
    if (loadsIntact(plugin, agent) && files != nullptr && skill.path.isWithin(files->path)) {
      return requireDestination(agent, workspace.scope(), workspace.session().environment) /
             (RelativePath::require(files->name) / skill.path.relativeTo(files->path)).text();
    }
  }
  return std::nullopt;
}

std::vector<InventoryRow> takeInventory(const Workspace& workspace) {
  const Scope& scope = workspace.scope();
  std::map<std::vector<std::string>, std::vector<Path>> foldersOf;
  if (scope.kind == Scope::Kind::Directory) {
    foldersOf[{}] = {scope.root};
  }
  std::vector<InventoryRow> rows;
  for (const LockedPlugin& plugin : workspace.plugins()) {
    for (const Part& skill : plugin.skills()) {
      const auto [folders, isNew] = foldersOf.try_emplace(looseAgents(plugin, skill.agents));
      for (const std::string& key : isNew ? folders->first : std::vector<std::string>()) {
        if (const auto folder = destinationOf(key, scope, workspace.session().environment)) {
          addOnce(folders->second, *folder);
        }
      }
      InventoryRow row{skill.skillName(), &plugin, &skill, skill.agents};
      if (const auto inside = placeInsidePlugin(workspace, plugin, skill)) {
        row.places.push_back(*inside);
      }
      for (const Path& folder : folders->second) {
        row.places.push_back(folder / skill.name);
      }
      rows.push_back(std::move(row));
    }
  }
  addUnrecorded(workspace, rows);
  return rows;
}

}  // namespace skills
