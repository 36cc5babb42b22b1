#include <fmt/format.h>

#include <array>
#include <functional>
#include <map>
#include <set>

#include "registry-schema/plugins/plugin.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_edits.hpp"
#include "registry-schema/skill_name.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using PromptFiles = std::map<RelativePath, RelativePath>;

bool isPromptFile(std::string_view name) {
  return (name.ends_with(".md") || name.ends_with(".mdc") || name.ends_with(".toml")) &&
         !name.starts_with('.') && !equalsIgnoringCase(name, "README.md");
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
    if (installPath.text().ends_with(".md") ||
        installPath.text().ends_with(defaultFolder == "rules"      ? ".mdc"
                                     : defaultFolder == "commands" ? ".toml"
                                                                   : ".md")) {
      prompts.push_back({installPath, sourcePath});
    }
  }
  return prompts;
}

/// Gemini CLI replaces a line such as `@./more.md` with that file. Each comes in once.
std::string withImports(SourceTree& tree, const RelativePath& file, const RelativePath& root,
                        std::set<RelativePath>& seen) {
  constexpr std::size_t mostFiles = 100;
  seen.insert(file);
  const std::string own = decodeText(tree.read(file).content.bytes()).utf8;
  std::string text;
  for (const std::string_view line : splitLines(own)) {
    const auto path = trim(line).starts_with('@') && trim(line).ends_with(".md")
                          ? file.parent().resolve(trim(line).substr(1))
                          : std::nullopt;
    const SourceEntry* entry =
        path && path->isWithin(root) && !seen.contains(*path) && seen.size() < mostFiles ? tree.find(*path)
                                                                                         : nullptr;
    text += path && entry != nullptr && entry->kind == SourceEntry::Kind::File
                ? withImports(tree, *path, root, seen)
                : std::string(line) + "\n";
  }
  limits::enforce(limits::skillDocumentBytes, text.size(), file.text());
  return text;
}

/// A command in Gemini CLI's format is the twin of a Markdown one of its name, or else a command of its own.
std::vector<PluginPrompt> withTwinsJoined(const std::vector<PluginPrompt>& files,
                                          const std::string& pluginName) {
  const auto isToml = [](const PluginPrompt& each) { return each.installPath.text().ends_with(".toml"); };
  std::vector<PluginPrompt> commands = filtered(files, std::not_fn(isToml));
  for (const PluginPrompt& toml : filtered(files, isToml)) {
    const std::string& path = toml.installPath.text();
    const std::string name = path.substr(0, path.rfind('.')) + ".md";
    if (PluginPrompt* twin = findIf(commands, [&](const PluginPrompt& each) {
          return each.installPath.text() == name || pluginName + "/" + each.installPath.text() == name;
        })) {
      twin->geminiTwin = toml.sourcePath;
    } else {
      commands.push_back({RelativePath::require(name), toml.sourcePath});
    }
  }
  return commands;
}

std::vector<PluginPrompt> findCommands(SourceTree& tree, const Plugin& plugin, Reporter& reporter) {
  std::vector<PluginPrompt> commands =
      withTwinsJoined(findPrompts(tree, plugin.root, plugin.manifest.commands, "commands"), plugin.name());
  for (const DeclaredCommand& command : plugin.manifest.declaredCommands) {
    const RelativePath name = RelativePath::require(command.name + ".md");
    const ResolvedPath file = resolveLinks(tree, plugin.root / command.source);
    if (!command.source.empty() && !file.isFile()) {
      reporter.warn(fmt::format("the command {} is left out: there is no file {}", command.name,
                                command.source.text()));
    } else if (!contains(mapped(commands, &PluginPrompt::installPath), name)) {
      commands.push_back({name, command.source.empty() ? RelativePath() : file.path, command});
    }
  }
  return commands;
}

std::vector<PluginPrompt> findRules(SourceTree& tree, const Plugin& plugin) {
  std::optional<std::vector<RelativePath>> declared;
  for (const auto& [key, value] : plugin.manifest.otherParts) {
    if (key != "rules") {
      continue;
    }
    declared.emplace();
    for (const Json& each : Json::parse(value)) {
      if (const auto path = each.is_string() ? RelativePath::parse(each.get<std::string>()) : std::nullopt) {
        declared->push_back(*path);
      }
    }
  }
  std::vector<PluginPrompt> rules = findPrompts(tree, plugin.root, declared, "rules");
  for (const RelativePath& file : plugin.manifest.contextFiles) {
    const auto name = SkillName::slug(plugin.manifest.contextFiles.size() == 1 ? plugin.name() : file.text());
    rules.push_back({RelativePath::require((name ? name->text() : "context") + ".md"),
                     resolveLinks(tree, plugin.root / file).path,
                     {},
                     {},
                     plugin.root});
  }
  return rules;
}

std::vector<RelativePath> serverFilesOf(SourceTree& tree, const Plugin& plugin) {
  std::vector<RelativePath> places = plugin.manifest.mcpFiles;
  append(places, std::array{RelativePath::require(".mcp.json"), RelativePath::require("mcp.json")});
  std::vector<RelativePath> files;
  for (const RelativePath& place : places) {
    if (const ResolvedPath file = resolveLinks(tree, plugin.root / place);
        file.isFile() && !plugin.isOneFile) {
      addOnce(files, file.path);
    }
  }
  return files;
}

/// The manifest's own definitions come first, and the first of a name counts.
std::vector<McpServer> findServers(SourceTree& tree, const Plugin& plugin, Reporter& reporter) {
  std::vector<McpServer> servers = plugin.manifest.mcpServers;
  for (const RelativePath& file : serverFilesOf(tree, plugin)) {
    try {
      append(servers, readMcpServers(parseEditedJson(readManifestBytes(tree, file), {file.text()})));
    } catch (const Error& error) {
      rethrowIfUnread(error);
      reporter.warn(fmt::format("{}; its MCP servers were skipped", error.what()));
    }
  }
  std::set<std::string> names;
  std::erase_if(servers, [&](const McpServer& server) { return !names.insert(server.name).second; });
  return servers;
}

/// How a plugin shows that it has a kind of part: by a key of its manifest, or by a file or folder.
struct Sign {
  std::string_view label;
  std::string_view key;
  std::string_view place;
};

std::vector<std::string> partsShownBy(std::initializer_list<Sign> signs, SourceTree& tree,
                                      const Plugin& plugin) {
  std::vector<std::string> parts;
  for (const Sign& sign : signs) {
    if (findIf(plugin.manifest.otherParts, [&](const auto& part) { return part.first == sign.key; }) ||
        (!sign.place.empty() && !plugin.isOneFile && tree.find(plugin.root / sign.place) != nullptr)) {
      addOnce(parts, std::string(sign.label));
    }
  }
  return parts;
}

}  // namespace

TreeFile readPrompt(SourceTree& tree, const PluginPrompt& prompt) {
  TreeFile file = prompt.declared && prompt.sourcePath.empty() ? TreeFile{Blob(prompt.declared->content)}
                                                               : tree.read(prompt.sourcePath);
  limits::enforce(limits::skillDocumentBytes, file.content.size(), prompt.sourcePath.text());
  if (prompt.importsFrom) {
    std::set<RelativePath> seen;
    return {Blob(withImports(tree, prompt.sourcePath, *prompt.importsFrom, seen))};
  }
  if (!prompt.declared || prompt.declared->frontmatter.empty()) {
    return file;
  }
  std::string text = decodeText(file.content.bytes()).utf8;
  text.insert(0, parseSkillDocument(text).hasFrontmatter ? "" : "---\n---\n");
  for (const auto& [key, value] : prompt.declared->frontmatter) {
    text = withFrontmatterKey(text, key, value);
  }
  return {Blob(std::move(text))};
}

PluginComponents readPluginComponents(SourceTree& tree, const Plugin& plugin, Reporter& reporter) {
  return {.commands = findCommands(tree, plugin, reporter),
          .subagents = findPrompts(tree, plugin.root, plugin.manifest.agents, "agents"),
          .rules = findRules(tree, plugin),
          .mcpServers = findServers(tree, plugin, reporter),
          .otherParts = partsShownBy({{"hooks", "hooks", "hooks/hooks.json"},
                                      {"hooks", "", "hooks.json"},
                                      {"LSP servers", "lspServers", ".lsp.json"},
                                      {"monitors", "monitors", "monitors/monitors.json"},
                                      {"programs in bin/", "", "bin"},
                                      {"output styles", "outputStyles", "output-styles"},
                                      {"workflows", "workflows", "workflows"},
                                      {"themes", "", "themes"},
                                      {"experimental parts", "experimental", ""},
                                      {"settings", "settings", "settings.json"},
                                      {"options", "userConfig", ""},
                                      {"channels", "channels", ""}},
                                     tree, plugin),
          .foreignParts = partsShownBy({{"connectors", "apps", ".app.json"},
                                        {"the tools that it excludes", "excludeTools", ""},
                                        {"its dependencies in apm.yml", "apmDependencies", ""},
                                        {"the editor extensions in .apm/", "", ".apm/extensions"}},
                                       tree, plugin)};
}

std::vector<RelativePath> filesOfParts(SourceTree& tree, const Plugin& plugin) {
  Reporter quiet;
  std::vector<RelativePath> files = serverFilesOf(tree, plugin);
  for (const auto& prompts :
       {findCommands(tree, plugin, quiet), findPrompts(tree, plugin.root, plugin.manifest.agents, "agents"),
        findRules(tree, plugin)}) {
    append(files, mapped(prompts, &PluginPrompt::sourcePath));
    append(files, mapped(prompts, &PluginPrompt::geminiTwin));
  }
  std::erase(files, RelativePath());
  return files;
}

std::vector<PartText> readPartTexts(SourceTree& tree, const PluginComponents& components) {
  std::vector<PartText> texts;
  for (const auto& [lead, prompts] : {std::pair{"command /", &components.commands},
                                      {"subagent ", &components.subagents},
                                      {"rule ", &components.rules}}) {
    for (const PluginPrompt& prompt : *prompts) {
      const std::string& file = prompt.installPath.text();
      PartText& text = texts.emplace_back(
          PartText{.name = printableLine(lead + replaceAll(file.substr(0, file.rfind('.')), "/", ":")),
                   .path = prompt.sourcePath});
      try {
        SkillDocument document = parseSkillDocument(readPrompt(tree, prompt).content.bytes());
        text.description = printableLine(document.description());
        text.body = std::move(document.body);
      } catch (const Error& error) {
        rethrowIfUnread(error);
      }
    }
  }
  for (const McpServer& server : components.mcpServers) {
    texts.push_back({printableLine("MCP server " + server.name)});
  }
  for (const std::string& part : components.otherParts) {
    texts.push_back({part});
  }
  return texts;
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
  count(components.rules.size(), "rule");
  count(components.mcpServers.size(), "MCP server");
  append(parts, components.otherParts);
  append(parts, components.foreignParts);
  return join(parts, ", ");
}

}  // namespace skills
