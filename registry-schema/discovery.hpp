#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "registry-schema/plugins/plugin.hpp"
#include "registry-schema/skill_name.hpp"
#include "support/files/source_tree.hpp"
#include "support/reporter.hpp"

namespace skills {

struct FoundSkill {
  SkillName folder;  ///< What it installs as.
  /// From the frontmatter, as printable lines. A missing name is the source folder's.
  std::string name;
  std::string description;
  RelativePath path;   ///< The skill's folder, from the tree's root.
  std::string plugin;  ///< The plugin whose manifest lists it, if any.
  bool internal = false;
  /// What is odd about it, to be shown if it is chosen.
  std::vector<std::string> warnings;
  /// What it installs as where another skill has `folder`, since the slug drops what tells their names apart.
  std::optional<SkillName> fullerFolder;
  /// The source holds it once for each of several agents, in their skills folders.
  bool hasBuilds = false;
};

/// Whether two names differ by more than case and the way their words are separated.
bool areDifferentNames(std::string_view left, std::string_view right);

struct DiscoveryOptions {
  /// Names, folders or paths (`-s`), looked for in the whole tree. Empty, or "*", takes the usual places.
  /// A path holds a "/" or is ".", so a folder at the top is "./name".
  std::vector<std::string> wanted;
  bool fullDepth = false;
  bool includeInternal = false;  ///< `INSTALL_INTERNAL_SKILLS`. An internal skill that is named needs none.
  /// The repository's or folder's name, for a skill at the tree's root whose own name is unusable.
  std::string rootName;
};

struct Discovery {
  /// In the order of `npx skills`. No two share a `folder`.
  std::vector<FoundSkill> skills;
  /// The members of `wanted` that match nothing, and then all skills' names, for `didYouMean`.
  std::vector<std::string> unmatched;
  std::vector<std::string> candidates;
  /// Folders with a SKILL.md that only `--full-depth` or `-s` reaches. Empty if skills were named.
  std::vector<RelativePath> deeper;
  /// The submodules that were not looked into.
  std::vector<RelativePath> unsearched;
  /// Skills that were skipped and why, repeated names, and unreadable manifests.
  std::vector<std::string> warnings;
};

/// The skills in and below `base`. One bad skill or manifest never fails the rest.
Discovery discoverSkills(SourceTree& tree, const RelativePath& base, const DiscoveryOptions& options = {});
/// The skills that `plugin` is made of. `wanted` chooses among those.
Discovery discoverPluginSkills(SourceTree& tree, const Plugin& plugin, const DiscoveryOptions& options = {});

/// Passes on the warnings of the discovery and of its skills, and notes the skills that lie deeper.
void reportDiscovery(const Discovery& discovery, Reporter& reporter);
/// Throws `Refused`, suggesting the nearest name, if something wanted is not in `sourceName`.
void requireAllMatched(const Discovery& discovery, const std::string& sourceName);

}  // namespace skills
