#include <fmt/format.h>

#include "client/audit/audit.hpp"
#include "registry-schema/plugins/plugin_files.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A definition's commands are scanned as they will run, and not as JSON escapes them.
void addCommand(std::vector<Finding>& findings, const std::string& name, const std::string& file,
                const std::string& description) {
  findings.push_back({"S3", FindingLevel::Info, name, file, 0,
                      "sets up the " + shorten(withoutCredentials(description), 200)});
  for (Finding finding : scanForRisks({{RelativePath::require("command.txt"), {Blob(description)}}}, name)) {
    finding.file = file;
    finding.line = 0;
    findings.push_back(std::move(finding));
  }
}

std::vector<Finding> scanReadableParts(SourceTree& tree, const Plugin& plugin, const std::string& name,
                                       const std::vector<RelativePath>& skillFolders) {
  Reporter quiet;
  const PluginComponents components = readPluginComponents(tree, plugin, quiet);
  FileTree files;
  std::vector<Finding> findings;
  // A plugin of plain skills may be a large repository, of which only those are installed.
  if (!describe(components).empty()) {
    std::vector<std::string> warnings;
    files = gatherPlugin(tree, plugin, warnings);
    SplitPlugin split = splitPlugin(files);
    Json hooks = split.hooks.empty() ? Json::object() : Json::parse(split.hooks);
    hooks.erase("frontmatter");
    for (const auto& [kind, entries] : hooks.items()) {
      const auto* file = findIf(split.running, [&, key = lowerAscii(kind.substr(0, 3))](const auto& each) {
        return each.first.text().find(key) <= 1;
      });
      const bool isOwnFile = file != nullptr && files.contains(file->first);
      for (const std::string& line : describeHooks(compactJson({{kind, entries}}))) {
        addCommand(findings, name, isOwnFile ? file->first.text() : std::string(claudeManifestPath), line);
      }
    }
  }
  for (const McpServer& server : components.mcpServers) {
    addCommand(findings, name,
               findFile(files, ".mcp.json") != nullptr ? ".mcp.json" : std::string(claudeManifestPath),
               printableLine(fmt::format("MCP server {}: {}{} {}", server.name, server.url, server.command,
                                         join(server.arguments, " "))));
  }
  std::erase_if(files, [&](const auto& file) {
    return std::ranges::any_of(
        skillFolders, [&](const RelativePath& skill) { return (plugin.root / file.first).isWithin(skill); });
  });
  std::set<RelativePath> prompts;
  for (const auto* list : {&components.commands, &components.subagents, &components.rules}) {
    tree.prefetch(
        filtered(mapped(*list, &PluginPrompt::sourcePath), [](const auto& path) { return !path.empty(); }));
    for (const PluginPrompt& prompt : *list) {
      const bool isInside = !prompt.sourcePath.empty() && prompt.sourcePath.isWithin(plugin.root);
      const RelativePath path = isInside ? prompt.sourcePath.relativeTo(plugin.root) : prompt.installPath;
      files[path] = readPrompt(tree, prompt);
      prompts.insert(path);
    }
  }
  append(findings, scanForRisks(files, name, prompts));
  return findings;
}

}  // namespace

std::vector<Finding> scanPluginParts(SourceTree& tree, const Plugin& plugin, const std::string& name,
                                     const std::vector<RelativePath>& skillFolders) {
  try {
    return scanReadableParts(tree, plugin, name, skillFolders);
  } catch (const Error& error) {
    rethrowIfUnread(error);
    return {{"S3", FindingLevel::Warning, name, std::string(claudeManifestPath), 0,
             printableLine(fmt::format("its parts other than skills were not scanned: {}", error.what()))}};
  }
}

}  // namespace skills
