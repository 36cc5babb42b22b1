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
  /// What else lies in `root` is not its own.
  bool isOneFile = false;
  /// That of its plugin.json, where its marketplace's entry has another.
  std::string ownName;

  /// What Claude Code puts before the names of its parts.
  const std::string& name() const { return ownName.empty() ? manifest.name : ownName; }
};

/// The plugin whose root is `root`. Empty if it has no manifest; throws for one that is unreadable.
std::optional<Plugin> readPlugin(SourceTree& tree, const RelativePath& root);
/// The plugin of `entry`, whose files are at `root` of `tree`, with or without a plugin.json.
/// Throws `Refused` if that folder is missing.
Plugin pluginOfEntry(SourceTree& tree, const RelativePath& root, const MarketplaceEntry& entry);
/// What `--plugin` chooses from: the local entries of a marketplace at `base`, else the plugin at `base`,
/// else those in `plugins/*` and `*`. A bad one is left out with a warning.
std::vector<Plugin> findPlugins(SourceTree& tree, const RelativePath& base, Reporter& reporter);
/// Fetches the manifests of the plugins at `roots` in one request, ahead of many `pluginOfEntry` calls.
void prefetchPluginManifests(SourceTree& tree, const std::vector<RelativePath>& roots);

/// A command, a subagent or a rule: one Markdown file.
struct PluginPrompt {
  RelativePath installPath;  ///< Below the agent's folder for its kind: "review.md", "git/push.md".
  RelativePath sourcePath;   ///< A regular file of the tree. Empty if the manifest holds the text.
  std::optional<DeclaredCommand> declared;
  RelativePath geminiTwin;  ///< The same command as TOML, if the plugin has that too.
  /// Of a context file: the plugin's root, from within which it may import Markdown files.
  std::optional<RelativePath> importsFrom;
};

/// The file, with what a manifest says of it in its frontmatter.
TreeFile readPrompt(SourceTree& tree, const PluginPrompt& prompt);

/// What a plugin holds besides skills (for those, see `discoverPluginSkills`).
struct PluginComponents {
  std::vector<PluginPrompt> commands;
  std::vector<PluginPrompt> subagents;
  std::vector<PluginPrompt> rules;
  std::vector<McpServer> mcpServers;
  /// Parts that work only inside the intact plugin, such as "hooks", "LSP servers" and "output styles".
  std::vector<std::string> otherParts;
  /// Parts that nothing installs, such as "connectors".
  std::vector<std::string> foreignParts;
};

/// Reads no file but the MCP definitions; a bad one is a warning.
PluginComponents readPluginComponents(SourceTree& tree, const Plugin& plugin, Reporter& reporter);
/// The files that `readPluginComponents` and `readPartTexts` read, so that they can be fetched in one
/// request.
std::vector<RelativePath> filesOfParts(SourceTree& tree, const Plugin& plugin);

/// A part other than a skill, as people search for it and read it.
struct PartText {
  std::string name;  ///< "command /review", "subagent tester", "MCP server github", "hooks".
  std::string description;
  /// These two are empty for all but a command, a subagent and a rule.
  std::string body;
  RelativePath path;
};

/// A file that cannot be read gives a part without a text.
std::vector<PartText> readPartTexts(SourceTree& tree, const PluginComponents& components);
/// "3 commands, 1 subagent, hooks", or "" for nothing.
std::string describe(const PluginComponents& components);

}  // namespace skills
