#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "registry-schema/plugins/plugin.hpp"

/// Plugins that have no plugin.json.
namespace skills {

constexpr std::string_view geminiManifestPath = "gemini-extension.json";

/// An extension of Gemini CLI, or a package of apm. Throws for a manifest that cannot be read.
std::optional<Plugin> readForeignPlugin(SourceTree& tree, const RelativePath& root);

/// A folder with `commands/`, `agents/` or `rules/`, or one such file.
std::optional<Plugin> impliedPlugin(SourceTree& tree, const RelativePath& place, const std::string& name);

/// "commands", "agents" or "rules", by a file's name or else by its folder's. Empty for any other file.
std::string_view promptFolderFor(std::string_view path);

/// With Claude Code's variables in place of those of a Gemini CLI extension.
std::string withClaudesVariables(std::string_view text);

}  // namespace skills
