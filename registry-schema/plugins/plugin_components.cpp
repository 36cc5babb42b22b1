#include <fmt/format.h>

#include <array>
#include <map>
#include <set>

#include "registry-schema/plugins/plugin.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using PromptFiles = std::map<RelativePath, RelativePath>;

bool isPromptFile(std::string_view name) {
  return name.ends_with(".md") && !name.starts_with('.') && !equalsIgnoringCase(name, "README.md");
}

void listPrompts(SourceTree& tree, const RelativePath& folder, const RelativePath& prefix,
                 PromptFiles& prompts) {
  constexpr std::size_t deepestNamespace = 8;
  for (const SourceEntry& entry : tree.list(folder)) {
    if (entry.kind == SourceEntry::Kind::Folder) {
      if (!entry.name.starts_with('.') && prefix.depth() < deepestNamespace) {
        listPrompts(tree, folder / entry.name, prefix / entry.name, prompts);
      }
    } else if (isPromptFile(entry.name)) {
      if (const ResolvedPath file = resolveLinks(tree, folder / entry.name); file.isFile()) {
        prompts.emplace(prefix / entry.name, file.path);
      }
    }
  }
}

std::vector<PluginPrompt> findPrompts(SourceTree& tree, const RelativePath& root,
                                      const std::optional<std::vector<RelativePath>>& declared,
                                      std::string_view defaultFolder) {
  PromptFiles files;
  for (const RelativePath& path : declared.value_or(std::vector{RelativePath::require(defaultFolder)})) {
    const ResolvedPath place = resolveLinks(tree, root / path);
    if (place.isFolder()) {
      listPrompts(tree, place.path, {}, files);
    } else if (place.isFile() && isPromptFile(path.fileName())) {
      files.emplace(RelativePath::require(path.fileName()), place.path);
    }
  }
  std::vector<PluginPrompt> prompts;
  prompts.reserve(files.size());
  for (const auto& [installPath, sourcePath] : files) {
    prompts.push_back({installPath, sourcePath});
  }
  return prompts;
}

/// The manifest's own definitions come first, and the first of a name counts.
std::vector<McpServer> findServers(SourceTree& tree, const Plugin& plugin, Reporter& reporter) {
  std::vector<RelativePath> places = plugin.manifest.mcpFiles;
  append(places, std::array{RelativePath::require(".mcp.json"), RelativePath::require("mcp.json")});
  std::vector<McpServer> servers = plugin.manifest.mcpServers;
  std::set<RelativePath> read;
  for (const RelativePath& place : places) {
    const ResolvedPath file = resolveLinks(tree, plugin.root / place);
    if (!file.isFile() || !read.insert(file.path).second) {
      continue;
    }
    try {
      append(servers,
             readMcpServers(parseEditedJson(readManifestBytes(tree, file.path), {file.path.text()})));
    } catch (const Error& error) {
      rethrowIfUnread(error);
      reporter.warn(fmt::format("{}; its MCP servers were skipped", error.what()));
    }
  }
  std::set<std::string> names;
  std::erase_if(servers, [&](const McpServer& server) { return !names.insert(server.name).second; });
  return servers;
}

std::vector<std::string> findOtherParts(SourceTree& tree, const Plugin& plugin) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> places{
      {{"hooks/hooks.json", "hooks"},
       {"hooks.json", "hooks"},
       {".lsp.json", "LSP servers"},
       {"output-styles", "output styles"},
       {"rules", "rules"},
       {".app.json", "connectors"},
       {"bin", "programs in bin/"}}};
  std::vector<std::string> parts;
  for (const std::string& part : plugin.manifest.otherParts) {
    addOnce(parts, part);
  }
  for (const auto& [place, label] : places) {
    if (tree.find(plugin.root / place) != nullptr) {
      addOnce(parts, std::string(label));
    }
  }
  return parts;
}

}  // namespace

PluginComponents readPluginComponents(SourceTree& tree, const Plugin& plugin, Reporter& reporter) {
  return {.commands = findPrompts(tree, plugin.root, plugin.manifest.commands, "commands"),
          .subagents = findPrompts(tree, plugin.root, plugin.manifest.agents, "agents"),
          .mcpServers = findServers(tree, plugin, reporter),
          .otherParts = findOtherParts(tree, plugin)};
}

std::string describe(const PluginComponents& components) {
  std::vector<std::string> parts;
  const auto count = [&](std::size_t amount, std::string_view noun) {
    if (amount > 0) {
      parts.push_back(countOf(amount, noun));
    }
  };
  count(components.commands.size(), "command");
  count(components.subagents.size(), "subagent");
  count(components.mcpServers.size(), "MCP server");
  append(parts, components.otherParts);
  return join(parts, ", ");
}

}  // namespace skills
