#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "registry-schema/dependency.hpp"
#include "registry-schema/plugins/mcp_server.hpp"
#include "support/files/relative_path.hpp"

namespace skills {

class JsonReader;

/// An entry of a manifest whose `commands` is a map.
struct DeclaredCommand {
  std::string name;
  RelativePath source;  ///< Empty if the manifest holds the text.
  std::string content;
  /// Frontmatter keys that the entry sets, with their values as YAML.
  std::vector<std::pair<std::string, std::string>> frontmatter;
};

/// A plugin.json of Claude Code, Codex, Cursor, Copilot or Agent Plugins, or a marketplace entry's share of
/// one. Paths start at the plugin's root. Text is as written: use `printableLine` to show it.
struct PluginManifest {
  std::string name;
  std::string version;  ///< Any text, or none.
  std::string description;
  std::string author;
  std::string homepage;
  std::string repository;
  std::string license;
  std::string category;
  std::vector<std::string> keywords;  ///< With `tags`.
  std::vector<Dependency> dependencies;

  /// Skill folders, or folders of skills, besides `skills/`.
  std::vector<RelativePath> skills;
  /// Files or folders, in place of `commands/` and `agents/`.
  std::optional<std::vector<RelativePath>> commands;
  std::optional<std::vector<RelativePath>> agents;
  std::vector<DeclaredCommand> declaredCommands;
  /// Besides `.mcp.json` and `mcp.json`.
  std::vector<RelativePath> mcpFiles;
  std::vector<McpServer> mcpServers;
  /// The other keys that declare parts, such as `hooks` and `lspServers`, with their values as JSON text.
  std::vector<std::pair<std::string, std::string>> otherParts;

  /// Files that are always in the model's context, as a rule is.
  std::vector<RelativePath> contextFiles;
  /// Those of its keys that have no effect here.
  std::vector<std::string> unusedKeys;

  /// What was ignored, and why. Each names the file.
  std::vector<std::string> warnings;
};

/// An entry of `userConfig`.
struct PluginOption {
  std::string name;
  std::optional<std::string> byDefault;
  bool isSecret = false;
  bool isRequired = false;
  std::string type;
};

std::vector<PluginOption> optionsOf(const PluginManifest& manifest);

/// Where a plugin.json is looked for, in order.
const std::vector<std::string_view>& pluginManifestPlaces();

/// Throws `Failed`, with `fileName`, the place and the cause, for a file that cannot be understood.
PluginManifest parsePluginManifest(std::string_view bytes, const std::string& fileName);
/// The keys that a plugin.json and a marketplace entry share.
PluginManifest readPluginKeys(const JsonReader& object, const std::string& fileName);

}  // namespace skills
