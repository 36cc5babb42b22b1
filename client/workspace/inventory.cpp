#include <map>
#include <set>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/workspace/queries.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

/// Empty if `folder` is no skill.
std::string nameOfSkillAt(const fs::path& folder) {
  const fs::path file = folder / skillFileName;
  if (statusOfTarget(file).kind != FileKind::File) {
    return {};
  }
  std::string name;
  try {
    name = printableLine(parseSkillDocument(readFile(file, limits::skillDocumentBytes.value)).name());
  } catch (const Error&) {
    // It is listed by its folder, and `doctor` says what is wrong with it.
  }
  return name.empty() ? printableLine(folder.filename().string()) : name;
}

/// Each skills folder of the scope, with the agents that have it as their destination.
std::map<fs::path, std::vector<std::string>> skillsFoldersOf(const Scope& scope,
                                                             const Environment& environment) {
  if (scope.kind == Scope::Kind::Directory) {
    return {{scope.root, {}}};
  }
  std::map<fs::path, std::vector<std::string>> folders;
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
  for (const InventoryRow& row : rows) {
    for (const fs::path& place : row.places) {
      recorded.insert(place.string());
    }
  }
  std::map<std::string, InventoryRow> others;
  for (const auto& [folder, agents] : skillsFoldersOf(workspace.scope(), workspace.session().environment)) {
    std::optional<std::vector<std::string>> readers;
    for (const FolderEntry& entry : listFolder(folder)) {
      const fs::path place = folder / entry.name;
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

std::vector<InventoryRow> takeInventory(const Workspace& workspace) {
  const Scope& scope = workspace.scope();
  std::map<std::vector<std::string>, std::vector<fs::path>> foldersOf;
  if (scope.kind == Scope::Kind::Directory) {
    foldersOf[{}] = {scope.root};
  }
  std::vector<InventoryRow> rows;
  for (const LockedPlugin& plugin : workspace.plugins()) {
    for (const Part& skill : plugin.skills()) {
      const auto [folders, isNew] = foldersOf.try_emplace(skill.agents);
      for (const std::string& key : isNew ? skill.agents : std::vector<std::string>()) {
        if (const auto folder = destinationOf(key, scope, workspace.session().environment)) {
          addOnce(folders->second, *folder);
        }
      }
      InventoryRow row{skill.skillName(), &plugin, &skill, skill.agents};
      for (const fs::path& folder : folders->second) {
        row.places.push_back(folder / skill.name);
      }
      rows.push_back(std::move(row));
    }
  }
  addUnrecorded(workspace, rows);
  return rows;
}

}  // namespace skills
