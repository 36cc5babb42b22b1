#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "registry-schema/plugins/plugin.hpp"
#include "support/files/source_tree.hpp"

/// Where skills sit in a tree, by the names of files alone: nothing here reads a SKILL.md.
namespace skills {

/// A folder's SKILL.md, else the same name in another case, else null. It may be a link.
const SourceEntry* findSkillFile(SourceTree& tree, const RelativePath& folder);

/// Every skill folder in and below `base`, outside `.git` and `node_modules`, parents first. It enters no
/// submodule, and lists those outside skills in `submodules`.
std::vector<RelativePath> allSkillFolders(SourceTree& tree, const RelativePath& base,
                                          std::vector<RelativePath>* submodules = nullptr);
/// Where `npx skills` looks before it asks manifests, in its order: `base`, its children, then `skills/` and
/// the agents' folders.
std::vector<RelativePath> usualSkillFolders(SourceTree& tree, const RelativePath& base);
/// The skill folders up to `levels` below `container`, and none inside another.
std::vector<RelativePath> skillFoldersIn(SourceTree& tree, const RelativePath& container, std::size_t levels);
/// Whether `npx skills` reaches this folder, given from the base, when it searches everywhere.
bool isWithinPeersReach(const RelativePath& folder);
/// Whether this folder, given from the tree's root, is below an agent's skills folder such as
/// `.claude/skills`.
bool isInAgentFolder(const RelativePath& folder);

/// Where a skill at "X/.AGENT/skills/NAME" would be in another agent's `skillsFolder`. Empty for any other.
std::optional<RelativePath> buildOf(const RelativePath& skill, std::string_view skillsFolder);

struct PluginSkillFolders {
  std::vector<RelativePath> folders;
  /// Listed paths that hold no skill, and links that lead to none.
  std::vector<std::string> warnings;
};
PluginSkillFolders pluginSkillFolders(SourceTree& tree, const Plugin& plugin);

}  // namespace skills
