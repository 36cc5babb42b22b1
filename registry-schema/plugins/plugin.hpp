#pragma once

#include <optional>
#include <string>
#include <vector>

#include "registry-schema/plugins/marketplace_manifest.hpp"
#include "registry-schema/plugins/plugin_manifest.hpp"
#include "support/files/source_tree.hpp"
#include "support/reporter.hpp"

namespace skills {

/// A plugin in a tree: its plugin.json and its marketplace entry, merged.
struct Plugin {
  RelativePath root;
  PluginManifest manifest;
  /// An entry that cuts its marketplace's own tree into plugins gets only the skills that it lists.
  bool onlyListedSkills = false;
};

/// The plugin whose root is `root`. Empty if it has no plugin.json; throws for one that is unreadable.
std::optional<Plugin> readPlugin(SourceTree& tree, const RelativePath& root);
/// The plugin of `entry`, whose files are at `root` of `tree`, with or without a plugin.json.
/// Throws `Refused` if that folder is missing.
Plugin pluginOfEntry(SourceTree& tree, const RelativePath& root, const MarketplaceEntry& entry);
/// What `--plugin` chooses from: the local entries of a marketplace at `base`, else the plugin at `base`,
/// else those in `plugins/*` and `*`. A bad one is left out with a warning.
std::vector<Plugin> findPlugins(SourceTree& tree, const RelativePath& base, Reporter& reporter);
/// Fetches the manifests of the plugins at `roots` in one request, ahead of many `pluginOfEntry` calls.
void prefetchPluginManifests(SourceTree& tree, const std::vector<RelativePath>& roots);

/// A command or a subagent: one Markdown file.
struct PluginPrompt {
  RelativePath installPath;  ///< Below the agent's `commands` or `agents` folder: "review.md", "git/push.md".
  RelativePath sourcePath;   ///< A regular file of the tree, for `SourceTree::read`.
};

/// What a plugin holds besides skills (for those, see `discoverPluginSkills`).
struct PluginComponents {
  std::vector<PluginPrompt> commands;
  std::vector<PluginPrompt> subagents;
  std::vector<McpServer> mcpServers;
  /// Parts that are never installed, such as "hooks", "LSP servers" and "output styles".
  std::vector<std::string> otherParts;
};

/// Reads no file but the MCP definitions; a bad one is a warning.
PluginComponents readPluginComponents(SourceTree& tree, const Plugin& plugin, Reporter& reporter);
/// "3 commands, 1 subagent, hooks", or "" for nothing.
std::string describe(const PluginComponents& components);

}  // namespace skills
