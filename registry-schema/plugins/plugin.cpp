#include "registry-schema/plugins/plugin.hpp"

#include <fmt/format.h>

#include "registry-schema/plugins/foreign_plugins.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"

namespace skills {
namespace {

void mergePaths(std::optional<std::vector<RelativePath>>& paths,
                const std::optional<std::vector<RelativePath>>& more) {
  if (paths && more) {
    append(*paths, *more);
  } else if (more) {
    paths = more;
  }
}

/// The plugin's own file knows its details best; the entry has the name that users type.
void mergeEntry(PluginManifest& manifest, const PluginManifest& entry) {
  manifest.name = entry.name;
  for (const auto detail : {&PluginManifest::version, &PluginManifest::description, &PluginManifest::author,
                            &PluginManifest::homepage, &PluginManifest::repository, &PluginManifest::license,
                            &PluginManifest::category}) {
    if ((manifest.*detail).empty()) {
      manifest.*detail = entry.*detail;
    }
  }
  for (const std::string& keyword : entry.keywords) {
    addOnce(manifest.keywords, keyword);
  }
  for (const Dependency& dependency : entry.dependencies) {
    addOnce(manifest.dependencies, dependency);
  }
  append(manifest.skills, entry.skills);
  mergePaths(manifest.commands, entry.commands);
  mergePaths(manifest.agents, entry.agents);
  append(manifest.declaredCommands, entry.declaredCommands);
  append(manifest.mcpFiles, entry.mcpFiles);
  append(manifest.mcpServers, entry.mcpServers);
  append(manifest.otherParts, entry.otherParts);
  append(manifest.warnings, entry.warnings);
  append(manifest.unusedKeys, entry.unusedKeys);
}

std::vector<Plugin> pluginsOfMarketplace(SourceTree& tree, const RelativePath& base,
                                         const MarketplaceManifest& marketplace, Reporter& reporter) {
  std::vector<RelativePath> roots;
  roots.reserve(marketplace.entries.size());
  for (const MarketplaceEntry& entry : marketplace.entries) {
    roots.push_back(base / entry.location.path);
  }
  prefetchPluginManifests(tree, roots);
  std::vector<Plugin> plugins;
  for (const MarketplaceEntry& entry : marketplace.entries) {
    try {
      if (!entry.problem.empty()) {
        throw Error(ExitCode::Refused, entry.problem);
      }
      if (entry.location.kind == PluginLocation::Kind::Local) {
        plugins.push_back(pluginOfEntry(tree, base / entry.location.path, entry));
      }
    } catch (const Error& error) {
      rethrowIfUnread(error);
      reporter.warn(fmt::format("skipped the plugin `{}`: {}", entry.manifest.name, error.what()));
    }
  }
  return plugins;
}

std::vector<Plugin> pluginsAt(SourceTree& tree, const std::vector<RelativePath>& roots, Reporter& reporter) {
  prefetchPluginManifests(tree, roots);
  std::vector<Plugin> plugins;
  for (const RelativePath& root : roots) {
    try {
      if (auto plugin = readPlugin(tree, root)) {
        plugins.push_back(std::move(*plugin));
      }
    } catch (const Error& error) {
      rethrowIfUnread(error);
      reporter.warn(fmt::format("skipped a plugin: {}", error.what()));
    }
  }
  return plugins;
}

std::vector<RelativePath> likelyPluginRoots(SourceTree& tree, const RelativePath& base) {
  std::vector<RelativePath> roots;
  for (const RelativePath& parent : {base / "plugins", base}) {
    for (const SourceEntry& entry : tree.list(parent)) {
      if (entry.kind == SourceEntry::Kind::Folder && !entry.name.starts_with('.') &&
          !(entry.isRepository && parent == base)) {
        roots.push_back(parent / entry.name);
      }
    }
  }
  return roots;
}

}  // namespace

std::optional<Plugin> readPlugin(SourceTree& tree, const RelativePath& root) {
  const auto file = findFirstFile(tree, root, pluginManifestPlaces());
  if (!file) {
    return readForeignPlugin(tree, root);
  }
  return Plugin{root, parsePluginManifest(readManifestBytes(tree, *file), file->text())};
}

Plugin pluginOfEntry(SourceTree& tree, const RelativePath& root, const MarketplaceEntry& entry) {
  const ResolvedPath folder = resolveLinks(tree, root);
  if (!folder.isFolder()) {
    const bool isSubmodule = folder.outcome == ResolvedPath::Outcome::Submodule;
    throw Error(ExitCode::Refused,
                fmt::format("the folder {} of the plugin `{}` is {}", root.text(), entry.manifest.name,
                            isSubmodule ? "a git submodule" : "missing"),
                isSubmodule ? "add the submodule's own repository"
                            : "ask the marketplace's owner to correct the entry");
  }
  // Locks pin the manifest that is written from this, so only a plugin.json counts.
  Plugin plugin{.root = folder.path};
  if (findFirstFile(tree, folder.path, pluginManifestPlaces())) {
    plugin = readPlugin(tree, folder.path).value_or(plugin);
  }
  plugin.onlyListedSkills = entry.location.kind == PluginLocation::Kind::Local &&
                            entry.location.path.empty() && !entry.manifest.skills.empty();
  if (plugin.onlyListedSkills) {
    plugin.manifest.skills.clear();
  }
  // Several entries can cut up one plugin, and then only they tell the pieces apart.
  if (!plugin.onlyListedSkills && entry.strict && plugin.manifest.name != entry.manifest.name) {
    plugin.ownName = plugin.manifest.name;
  }
  mergeEntry(plugin.manifest, entry.manifest);
  return plugin;
}

std::vector<Plugin> findPlugins(SourceTree& tree, const RelativePath& base, Reporter& reporter) {
  std::vector<Plugin> plugins;
  try {
    if (const auto marketplace = readMarketplace(tree, base)) {
      for (const std::string& warning : marketplace->warnings) {
        reporter.warn(warning);
      }
      plugins = pluginsOfMarketplace(tree, base, *marketplace, reporter);
    }
  } catch (const Error& error) {
    rethrowIfUnread(error);
    reporter.warn(error.what());
  }
  if (plugins.empty()) {
    plugins = pluginsAt(tree, {base}, reporter);
  }
  return plugins.empty() ? pluginsAt(tree, likelyPluginRoots(tree, base), reporter) : plugins;
}

void prefetchPluginManifests(SourceTree& tree, const std::vector<RelativePath>& roots) {
  std::vector<RelativePath> files;
  for (const RelativePath& root : roots) {
    if (auto file =
            liesInSubmodule(tree, root) ? std::nullopt : findFirstFile(tree, root, pluginManifestPlaces())) {
      files.push_back(std::move(*file));
    }
  }
  tree.prefetch(files);
}

}  // namespace skills
