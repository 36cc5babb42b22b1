#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "registry-schema/plugins/plugin.hpp"
#include "support/files/file_tree.hpp"
#include "support/json/json_fwd.hpp"

namespace skills {

/// A plugin as one folder, in the form in which Claude Code loads it.

constexpr std::string_view claudeManifestPath = ".claude-plugin/plugin.json";

/// Writes that manifest anew, unless the one in `files` already declares the same plugin as `wanted`.
void settleManifest(FileTree& files, const PluginManifest& wanted);

/// The plugin's folder, with a manifest that also holds what its marketplace entry says. The folders in which
/// agents keep a project's own settings are left out, unless the manifest points into them.
FileTree gatherPlugin(SourceTree& tree, const Plugin& plugin, std::vector<std::string>& warnings);

/// A gathered plugin, cut into what an agent only reads and what it would run by itself.
struct SplitPlugin {
  /// Has no hook, LSP server, monitor, `bin/` or MCP server.
  FileTree quiet;
  /// The files that bring back all of those but the MCP servers. Some replace one of `quiet`.
  FileTree running;
  /// What they run, as a JSON object for `describeHooks`. Empty if nothing does.
  std::string hooks;
  std::vector<std::string> warnings;
};

/// Throws if a file that says what runs cannot be read.
SplitPlugin splitPlugin(FileTree files);

/// One printable line for each thing that runs, such as "hook Stop: bash stop.sh".
std::vector<std::string> describeHooks(std::string_view hooks);

/// A Markdown file less some keys of its frontmatter.
struct StrippedDocument {
  TreeFile file;
  /// What was taken out, as a JSON object.
  std::string taken;
};

/// Empty if the file has none of `keys`. Throws `Refused` if they cannot be taken out for certain.
std::optional<StrippedDocument> stripFrontmatter(const TreeFile& file, std::vector<std::string_view> keys,
                                                 std::string_view shownName);

}  // namespace skills
