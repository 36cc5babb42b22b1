#include "client/parts/unused.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "client/parts/part_kind.hpp"
#include "registry-schema/plugins/foreign_plugins.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// From the plugin's root: what some agent gets, or what was read to tell what they get.
std::set<RelativePath> usedPathsOf(const PartReading& reading, const Rendering& rendering) {
  const LockedPlugin& plugin = reading.plugin;
  const Plugin& manifest = reading.manifest.value();
  std::vector<RelativePath> inSource = filesOfParts(*reading.package.tree, manifest);
  // One that was taken for a subagent's material counts only if it came along.
  std::erase_if(inSource, [&](const RelativePath& path) {
    const PluginPrompt* subagent =
        findIf(reading.components.subagents, [&](const auto& each) { return each.sourcePath == path; });
    return subagent != nullptr && plugin.find(Part::Kind::Subagent, subagent->installPath.text()) == nullptr;
  });
  append(inSource, mapped(plugin.skills(), &Part::path));
  std::set<RelativePath> used;
  for (const RelativePath& path : inSource) {
    if (path.isWithin(manifest.root)) {
      used.insert(path.relativeTo(manifest.root));
    }
  }
  std::vector<std::string_view> manifests = pluginManifestPlaces();
  append(manifests, marketplaceManifestPlaces());
  append(manifests, std::array<std::string_view, 2>{geminiManifestPath, "apm.yml"});
  std::ranges::transform(manifests, std::inserter(used, used.end()),
                         [](std::string_view each) { return RelativePath::require(each); });
  if (plugin.hooks() != nullptr) {
    used.insert(RelativePath::require("hooks/hooks.json"));  // The plan speaks of hooks by themselves.
  }

  const Installation installation = layOutParts(plugin, plugin.parts, reading.scope, reading.environment);
  for (const Placement& placement : installation.placements) {
    const bool isPluginsFolder =
        !placement.isSkill() && placement.isFolder && placement.loadedAs != LoadedAs::Nothing;
    const auto files =
        isPluginsFolder && placement.digest ? rendering.files.find(*placement.digest) : nullptr;
    for (const auto& file : files ? *files : FileTree()) {
      used.insert(file.first);
    }
  }
  for (const auto& file : reading.files.split.running) {
    used.insert(file.first);
  }
  return used;
}

void addUnusedBelow(SourceTree& tree, const RelativePath& root, const RelativePath& folder,
                    const std::set<RelativePath>& used, std::vector<std::string>& unused) {
  for (const SourceEntry& entry : tree.list(root / folder)) {
    const RelativePath path = folder / entry.name;
    const auto inner = used.lower_bound(path / "!");
    if (used.contains(path) || entry.name == ".git") {
      continue;
    }
    if (inner != used.end() && inner->isWithin(path) && !entry.isRepository) {
      addUnusedBelow(tree, root, path, used, unused);
    } else {
      unused.push_back(printableLine(path.text() + (entry.kind == SourceEntry::Kind::Folder ? "/" : "")));
    }
  }
}

}  // namespace

void nameWhatIsUnused(const PartReading& reading, Rendering& rendering) {
  const LockedPlugin& plugin = reading.plugin;
  if (!reading.manifest || reading.manifest->isOneFile || reading.manifest->onlyListedSkills ||
      !plugin.whole || plugin.link) {
    return;
  }
  for (const std::string& key : reading.manifest->manifest.unusedKeys) {
    addOnce(rendering.unused, printableLine(fmt::format("`{}` of the manifest", key)));
  }
  if (const std::set<RelativePath> used = usedPathsOf(reading, rendering); !used.contains(RelativePath())) {
    addUnusedBelow(*reading.package.tree, reading.manifest->root, {}, used, rendering.unused);
  }
}

}  // namespace skills
