#include "registry-schema/discovery/skill_places.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "registry-schema/skill_document.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

constexpr std::size_t containerLevels = 3;
constexpr std::size_t peersDeepestFolder = 5;
constexpr std::array<std::string_view, 4> plainContainers{"skills", "skills/.curated", "skills/.experimental",
                                                          "skills/.system"};
constexpr std::array<std::string_view, 30> agentFolders{
    ".agents",   ".claude",  ".cline",    ".codebuddy", ".codex", ".commandcode",
    ".continue", ".factory", ".github",   ".goose",     ".grok",  ".iflow",
    ".junie",    ".kilo",    ".kilocode", ".kimchi",    ".kiro",  ".minimax",
    ".mux",      ".neovate", ".opencode", ".openhands", ".pi",    ".posit/assistant",
    ".qoder",    ".roo",     ".trae",     ".windsurf",  ".zcode", ".zencoder"};

bool isNeverSearched(std::string_view name) {
  return name == ".git" || name == "node_modules";
}

bool isSkippedByPeer(std::string_view name) {
  return isNeverSearched(name) || name == "dist" || name == "build" || name == "__pycache__";
}

void addAllBelow(SourceTree& tree, const RelativePath& folder, std::vector<RelativePath>& found,
                 std::vector<RelativePath>* submodules, bool isInSkill) {
  if (findSkillFile(tree, folder) != nullptr) {
    found.push_back(folder);
    isInSkill = true;
  }
  if (folder.depth() >= limits::pathDepth.value) {
    return;
  }
  for (const SourceEntry& entry : tree.list(folder)) {
    if (entry.isRepository) {
      if (submodules != nullptr && !isInSkill) {
        submodules->push_back(folder / entry.name);
      }
    } else if (entry.kind == SourceEntry::Kind::Folder && !isNeverSearched(entry.name)) {
      addAllBelow(tree, folder / entry.name, found, submodules, isInSkill);
    }
  }
}

void addFromContainer(SourceTree& tree, const RelativePath& container, std::size_t levels,
                      std::vector<RelativePath>& found) {
  for (const SourceEntry& entry : tree.list(container)) {
    if (entry.kind != SourceEntry::Kind::Folder || entry.isRepository || isNeverSearched(entry.name)) {
      continue;
    }
    const RelativePath folder = container / entry.name;
    const SourceEntry* file = findSkillFile(tree, folder);
    if (file != nullptr) {
      found.push_back(folder);
    }
    // A `skill.md` may be a page about skills, so it hides nothing below it.
    if ((file == nullptr || file->name != skillFileName) && levels > 1 && !isSkippedByPeer(entry.name)) {
      addFromContainer(tree, folder, levels - 1, found);
    }
  }
}

/// A marketplace shares a skill between its plugins through a link, or takes it from a submodule.
void addLinkedSkills(SourceTree& tree, const RelativePath& container, PluginSkillFolders& result) {
  for (const SourceEntry& entry : tree.list(container)) {
    if (entry.kind != SourceEntry::Kind::Link && !entry.isRepository) {
      continue;
    }
    const ResolvedPath target = resolveLinks(tree, container / entry.name);
    if (target.isFolder() && findSkillFile(tree, target.path) != nullptr) {
      result.folders.push_back(target.path);
    } else if (!target.isFolder() && !target.isFile()) {
      result.warnings.push_back(fmt::format("left out {}: the link leads to nothing in the source",
                                            (container / entry.name).text()));
    }
  }
}

/// `path` names a skill's folder, its SKILL.md, or a folder of skills.
void addListed(SourceTree& tree, const RelativePath& path, PluginSkillFolders& result) {
  const ResolvedPath place = resolveLinks(tree, path.fileName() == skillFileName ? path.parent() : path);
  if (!place.isFolder()) {
    return;
  }
  const SourceEntry* file = findSkillFile(tree, place.path);
  if (file != nullptr) {
    result.folders.push_back(place.path);
  }
  if (file == nullptr || file->name != skillFileName) {
    addFromContainer(tree, place.path, 1, result.folders);
    addLinkedSkills(tree, place.path, result);
  }
}

}  // namespace

const SourceEntry* findSkillFile(SourceTree& tree, const RelativePath& folder) {
  // In byte order the name in capitals, "SKILL.MD", would come before the right one.
  const SourceEntry* found = nullptr;
  for (const SourceEntry& entry : tree.list(folder)) {
    if ((entry.kind == SourceEntry::Kind::File || entry.kind == SourceEntry::Kind::Link) &&
        equalsIgnoringCase(entry.name, skillFileName) && (found == nullptr || entry.name == skillFileName)) {
      found = &entry;
    }
  }
  return found;
}

std::vector<RelativePath> allSkillFolders(SourceTree& tree, const RelativePath& base,
                                          std::vector<RelativePath>* submodules) {
  std::vector<RelativePath> found;
  addAllBelow(tree, base, found, submodules, false);
  return found;
}

std::vector<RelativePath> usualSkillFolders(SourceTree& tree, const RelativePath& base) {
  std::vector<RelativePath> found;
  if (findSkillFile(tree, base) != nullptr) {
    found.push_back(base);
  }
  addFromContainer(tree, base, 1, found);
  for (const std::string_view container : plainContainers) {
    append(found, skillFoldersIn(tree, base / container, containerLevels));
  }
  for (const std::string_view agentFolder : agentFolders) {
    append(found, skillFoldersIn(tree, base / agentFolder / "skills", containerLevels));
  }
  return found;
}

std::vector<RelativePath> skillFoldersIn(SourceTree& tree, const RelativePath& container,
                                         std::size_t levels) {
  std::vector<RelativePath> found;
  if (const ResolvedPath place = resolveLinks(tree, container); place.isFolder()) {
    addFromContainer(tree, place.path, levels, found);
  }
  return found;
}

bool isWithinPeersReach(const RelativePath& folder) {
  return folder.depth() <= peersDeepestFolder &&
         std::ranges::none_of(split(folder.text(), '/'), isSkippedByPeer);
}

bool isInAgentFolder(const RelativePath& folder) {
  return folder.text().starts_with('.') &&
         std::ranges::any_of(agentFolders, [&](std::string_view agentFolder) {
           return folder.isWithin(RelativePath::require(agentFolder) / "skills");
         });
}

std::optional<RelativePath> buildOf(const RelativePath& skill, std::string_view skillsFolder) {
  for (RelativePath folder = skill.parent(); folder.depth() >= 2; folder = folder.parent()) {
    if (folder.fileName() == "skills" && folder.parent().fileName().starts_with('.')) {
      return folder.parent().parent() / skillsFolder / skill.relativeTo(folder);
    }
  }
  return std::nullopt;
}

PluginSkillFolders pluginSkillFolders(SourceTree& tree, const Plugin& plugin) {
  PluginSkillFolders result;
  for (const RelativePath& path : plugin.manifest.skills) {
    const std::size_t before = result.folders.size();
    addListed(tree, plugin.root / path, result);
    // Manifests often name the default folder whether or not they have one.
    if (result.folders.size() == before && path.text() != "skills") {
      result.warnings.push_back(fmt::format("the plugin `{}` lists ./{}, which holds no {}",
                                            plugin.manifest.name, path.text(), skillFileName));
    }
  }
  if (plugin.onlyListedSkills) {
    return result;
  }
  addListed(tree, plugin.root / "skills", result);
  if (result.folders.empty()) {
    result.folders = skillFoldersIn(tree, plugin.root / "skills", containerLevels);
  }
  if (result.folders.empty() && findSkillFile(tree, plugin.root) != nullptr) {
    result.folders.push_back(plugin.root);
  }
  return result;
}

}  // namespace skills
