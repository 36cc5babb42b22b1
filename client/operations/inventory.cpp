#include "client/operations/inventory.hpp"

#include <algorithm>
#include <set>

#include "client/installer/runtimes.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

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

/// Each skills folder of the scope, with the runtimes that have it as their destination.
std::map<fs::path, std::vector<std::string>> skillsFoldersOf(const Scope& scope,
                                                             const Environment& environment) {
  if (scope.kind == Scope::Kind::Directory) {
    return {{scope.root, {}}};
  }
  std::map<fs::path, std::vector<std::string>> folders;
  for (const Runtime& runtime : runtimeTable()) {
    if (const auto folder = destinationOf(runtime.key, scope, environment)) {
      folders[*folder].emplace_back(runtime.key);
    }
  }
  return folders;
}

/// A folder that many runtimes share is credited to those that are installed, if any is.
std::vector<std::string> likelyReaders(const std::vector<std::string>& runtimes, const Workspace& workspace) {
  std::vector<std::string> detected;
  std::ranges::copy_if(runtimes, std::back_inserter(detected), [&](const std::string& key) {
    return isRuntimeDetected(requireRuntime(key), workspace.scope(), workspace.session().environment);
  });
  return detected.empty() ? runtimes : detected;
}

void addUnrecorded(const Workspace& workspace, std::vector<InventoryRow>& rows) {
  std::set<std::string> recorded;
  for (const InventoryRow& row : rows) {
    for (const fs::path& place : row.places) {
      recorded.insert(place.string());
    }
  }
  std::map<std::string, InventoryRow> others;
  for (const auto& [folder, runtimes] : skillsFoldersOf(workspace.scope(), workspace.session().environment)) {
    std::optional<std::vector<std::string>> readers;
    for (const FolderEntry& entry : listFolder(folder)) {
      const fs::path place = folder / entry.name;
      const std::string name = recorded.contains(place.string()) ? "" : nameOfSkillAt(place);
      // A folder that is linked to another shows our skills a second time.
      if (name.empty() || recorded.contains(realPath(place).string())) {
        continue;
      }
      readers = readers ? readers : likelyReaders(runtimes, workspace);
      InventoryRow& row = others[name];
      row.name = name;
      row.places.push_back(place);
      append(row.runtimes, *readers);
    }
  }
  for (auto& [name, row] : others) {
    sortRuntimes(row.runtimes);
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
  for (const Family& family : workspace.families()) {
    for (const FamilySkill& skill : family.skills) {
      const auto [folders, isNew] = foldersOf.try_emplace(skill.runtimes);
      for (const std::string& key : isNew ? skill.runtimes : std::vector<std::string>()) {
        if (const auto folder = destinationOf(key, scope, workspace.session().environment)) {
          addOnce(folders->second, *folder);
        }
      }
      InventoryRow row{skill.renamed ? skill.folder.text() : skill.name, &family, &skill, skill.runtimes};
      for (const fs::path& folder : folders->second) {
        row.places.push_back(folder / skill.folder.text());
      }
      rows.push_back(std::move(row));
    }
  }
  addUnrecorded(workspace, rows);
  return rows;
}

}  // namespace skills
