#include "registry-schema/plugins/foreign_plugins.hpp"

#include <fmt/format.h>

#include <array>

#include "registry-schema/skill_document.hpp"
#include "registry-schema/tree_links.hpp"
#include "registry-schema/yaml.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::string_view apmManifestPath = "apm.yml";

PluginManifest readGeminiExtension(SourceTree& tree, const RelativePath& root, const RelativePath& file) {
  const JsonOrigin origin{file.text()};
  Json document = parseEditedJson(readManifestBytes(tree, file), origin);
  JsonReader(document, origin).at("name").string();
  const Json context = document.value("contextFileName", Json("GEMINI.md"));
  // Its `settings` are variables to ask the user for, and not what that key means to Claude Code.
  const bool hasSettings = document.erase("settings") > 0;
  document.erase("contextFileName");
  if (document.value("mcpServers", Json()).is_object()) {
    for (Json& server : document["mcpServers"]) {
      server = Json::parse(withClaudesVariables(compactJson(server)));
      if (server.contains("httpUrl")) {
        server["url"] = Json(server["httpUrl"]);
        server.erase("httpUrl");
      } else if (server.contains("url")) {
        server.emplace("type", "sse");
      }
    }
  }
  PluginManifest manifest = readPluginKeys(JsonReader(document, origin), file.text());
  append(manifest.unusedKeys,
         hasSettings ? std::vector<std::string>{"settings"} : std::vector<std::string>());
  if (std::erase(manifest.unusedKeys, "excludeTools") > 0) {
    manifest.otherParts.emplace_back("excludeTools", compactJson(document["excludeTools"]));
  }
  for (const Json& name : context.is_array() ? context : Json::array({context})) {
    if (const auto path = name.is_string() ? RelativePath::parse(name.get<std::string>()) : std::nullopt;
        path && resolveLinks(tree, root / *path).isFile()) {
      manifest.contextFiles.push_back(*path);
    }
  }
  return manifest;
}

PluginManifest readApmPackage(SourceTree& tree, const RelativePath& root, const RelativePath& file) {
  const YamlResult yaml = parseYaml(decodeText(readManifestBytes(tree, file)).utf8);
  if (yaml.fault || yaml.root.textAt("name").empty()) {
    throw Error(ExitCode::Failed,
                yaml.fault ? fmt::format("{}:{}: {}", file.text(), yaml.fault->line, yaml.fault->message)
                           : file.text() + " gives no name",
                "correct the file, or ask its author to");
  }
  Json document = Json::object();
  std::vector<std::string> unused;
  for (const YamlNode& member : yaml.root.children) {
    if (contains(std::array{"name", "version", "description", "author", "license"}, member.key)) {
      document[member.key] = member.text;
    } else if (member.key != "dependencies") {
      unused.push_back(member.key);
    }
  }
  for (const auto& [key, folder] : {std::pair{"skills", "skills"},
                                    {"commands", "prompts"},
                                    {"agents", "agents"},
                                    {"agents", "chatmodes"},
                                    {"rules", "instructions"}}) {
    if (tree.find(root / ".apm" / folder) != nullptr) {
      document[key].push_back(fmt::format("./.apm/{}", folder));
    }
  }
  for (const SourceEntry& entry : tree.list(root / ".apm/hooks")) {
    if (entry.name.ends_with(".json")) {
      document["hooks"].push_back("./.apm/hooks/" + entry.name);
    }
  }
  const JsonOrigin origin{file.text()};
  PluginManifest manifest = readPluginKeys(JsonReader(document, origin), file.text());
  manifest.unusedKeys = unused;
  const YamlNode* needs = yaml.root.find("dependencies");
  if (needs != nullptr &&
      findIf(needs->children, [](const YamlNode& list) { return !list.children.empty(); }) != nullptr) {
    manifest.otherParts.emplace_back("apmDependencies", "true");
  }
  return manifest;
}

/// Copilot's folder counts, beside the usual one, if it holds a file with Copilot's ending.
std::optional<std::vector<RelativePath>> foldersWith(SourceTree& tree, const RelativePath& root,
                                                     std::string_view usual, std::string_view copilots,
                                                     std::string_view ending) {
  if (findIf(tree.list(root / copilots),
             [&](const SourceEntry& each) { return each.name.ends_with(ending); }) == nullptr) {
    return std::nullopt;
  }
  return filtered(std::vector{RelativePath::require(usual), RelativePath::require(copilots)},
                  [&](const RelativePath& each) { return tree.find(root / each) != nullptr; });
}

}  // namespace

std::optional<Plugin> readForeignPlugin(SourceTree& tree, const RelativePath& root) {
  if (const auto file = findFirstFile(tree, root, {geminiManifestPath})) {
    return Plugin{root, readGeminiExtension(tree, root, *file)};
  }
  // A project that only uses apm has such a manifest too.
  const bool isPackage = tree.find(root / ".apm") != nullptr || tree.find(root / skillFileName) != nullptr;
  if (const auto file = isPackage ? findFirstFile(tree, root, {apmManifestPath}) : std::nullopt) {
    return Plugin{root, readApmPackage(tree, root, *file)};
  }
  return std::nullopt;
}

std::optional<Plugin> impliedPlugin(SourceTree& tree, const RelativePath& place, const std::string& name) {
  Plugin plugin{place, {.name = name}};
  if (resolveLinks(tree, place).isFile()) {
    const std::string_view folder = promptFolderFor(place.text());
    const auto only = [&](std::string_view kind) {
      return folder == kind ? std::vector{RelativePath::require(place.fileName())}
                            : std::vector<RelativePath>();
    };
    plugin.root = place.parent();
    plugin.isOneFile = true;
    plugin.manifest.name = place.fileName().substr(0, place.fileName().find('.'));
    plugin.manifest.commands = only("commands");
    plugin.manifest.agents = only("agents");
    plugin.manifest.otherParts = {{"rules", compactJson(mapped(only("rules"), &RelativePath::text))}};
  } else {
    plugin.manifest.commands = foldersWith(tree, place, "commands", "prompts", ".prompt.md");
    if (const auto rules = foldersWith(tree, place, "rules", "instructions", ".instructions.md")) {
      plugin.manifest.otherParts = {{"rules", compactJson(mapped(*rules, &RelativePath::text))}};
    }
  }
  Reporter quiet;
  const PluginComponents parts = readPluginComponents(tree, plugin, quiet);
  return parts.commands.empty() && parts.subagents.empty() && parts.rules.empty() ? std::nullopt
                                                                                  : std::optional(plugin);
}

std::string_view promptFolderFor(std::string_view path) {
  for (const auto& [ending, folder] : {std::pair{".mdc", "rules"},
                                       {".instructions.md", "rules"},
                                       {".agent.md", "agents"},
                                       {".chatmode.md", "agents"},
                                       {".prompt.md", "commands"}}) {
    if (path.ends_with(ending)) {
      return folder;
    }
  }
  const std::vector<std::string_view> names = split(path, '/');
  const bool isPrompt =
      (path.ends_with(".md") || path.ends_with(".toml")) && !equalsIgnoringCase(names.back(), skillFileName);
  for (auto name = names.rbegin() + 1; isPrompt && name != names.rend() && *name != "skills"; ++name) {
    for (const std::string_view folder : {"commands", "agents", "rules"}) {
      if (*name == folder) {
        return folder;
      }
    }
  }
  return {};
}

std::string withClaudesVariables(std::string_view text) {
  std::string result(text);
  for (const auto& [own, claudes] : {std::pair{"${extensionPath}", "${CLAUDE_PLUGIN_ROOT}"},
                                     {"${workspacePath}", "${CLAUDE_PROJECT_DIR}"},
                                     {"${pathSeparator}", "/"},
                                     {"${/}", "/"}}) {
    result = replaceAll(result, own, claudes);
  }
  return result;
}

}  // namespace skills
