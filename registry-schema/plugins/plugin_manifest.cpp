#include "registry-schema/plugins/plugin_manifest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "registry-schema/skill_name.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::string_view agentPluginsSchemas = "https://agent-plugins.org/schemas/";

/// A key that takes one value or a list of them.
std::vector<JsonReader> oneOrMany(const JsonReader& value) {
  return value.value().is_array() ? value.elements() : std::vector{value};
}

Dependency readDeclaredDependency(const JsonReader& value) {
  Dependency dependency;
  if (value.value().is_string()) {
    const std::string text = value.string();
    const std::vector<std::string_view> parts = split(trim(text), '@');
    dependency.name = parts.front();
    // As on the command line: name, name@marketplace, name@range or name@marketplace@range.
    for (std::size_t index = 1; index < parts.size(); ++index) {
      const bool isRange =
          index > 1 || (parts.size() == 2 && parts[1] != "x" && VersionRange::parse(parts[1]));
      (isRange ? dependency.range : dependency.marketplace) = parts[index];
    }
  } else {
    dependency = {value.at("name").string(), value.stringOr("marketplace"), value.stringOr("version")};
  }
  if (dependency.name.empty() || printableLine(dependency.name) != dependency.name) {
    value.fail("must name a plugin");
  }
  if (!VersionRange::parse(dependency.range)) {
    value.fail(
        fmt::format("has the version `{}`, which is no range such as ^1.2", printableLine(dependency.range)));
  }
  return dependency;
}

McpServer bundledServer(const std::string& path) {
  const std::size_t start = path.rfind('/') + 1;
  return {.name = path.substr(start, path.rfind('.') - start),
          .problem = fmt::format("{} is an MCP bundle, which only its own host unpacks", path)};
}

/// Reads the optional keys. A faulty one is ignored with a warning, unless the format demands a rejection.
class KeyReader {
 public:
  KeyReader(const JsonReader& object, PluginManifest& manifest, bool rejectsFaults)
      : object_(object), manifest_(manifest), rejectsFaults_(rejectsFaults) {}

  void readDetails() {
    readText("version", manifest_.version);
    readText("description", manifest_.description);
    readText("author", manifest_.author, "name");
    readText("homepage", manifest_.homepage);
    readText("repository", manifest_.repository, "url");
    readText("license", manifest_.license);
    readText("category", manifest_.category);
    for (const std::string_view key : {"keywords", "tags"}) {
      forEach(key, [&](const JsonReader& word) { manifest_.keywords.push_back(word.string()); });
    }
  }

  void readComponents() {
    manifest_.skills = readPaths("skills").value_or(std::vector<RelativePath>{});
    readCommands();
    manifest_.agents = readPaths("agents");
    forEach("mcpServers", [&](const JsonReader& value) {
      if (value.value().is_object()) {
        append(manifest_.mcpServers, readMcpServers(value.value()));
      } else if (const std::string path = value.string(); path.ends_with(".mcpb") || path.ends_with(".dxt")) {
        manifest_.mcpServers.push_back(bundledServer(path));
      } else {
        manifest_.mcpFiles.push_back(pathOf(value));
      }
    });
    for (const char* key : {"hooks", "lspServers", "monitors", "experimental", "settings", "outputStyles",
                            "workflows", "userConfig", "channels", "rules", "apps"}) {
      if (const auto part = object_.find(key); part && !part->value().empty()) {
        manifest_.otherParts.emplace_back(key, compactJson(part->value()));
      }
    }
  }

  /// A plugin may not work without a dependency, so one that cannot be read is never passed over.
  void readDependencies() {
    std::vector<JsonReader> dependencies;
    leniently([&] { dependencies = object_.elementsAt("dependencies"); });
    for (const JsonReader& dependency : dependencies) {
      manifest_.dependencies.push_back(readDeclaredDependency(dependency));
    }
  }

 private:
  template <typename Step>
  void leniently(Step step) {
    try {
      step();
    } catch (const Error& error) {
      if (rejectsFaults_) {
        throw;
      }
      manifest_.warnings.push_back(fmt::format("{}, and was ignored", error.what()));
    }
  }

  template <typename Step>
  void forEach(std::string_view key, Step step) {
    if (const auto member = object_.find(key)) {
      for (const JsonReader& value : oneOrMany(*member)) {
        leniently([&] { step(value); });
      }
    }
  }

  /// Some keys take an object in place of a string, with the text under `innerKey`.
  void readText(std::string_view key, std::string& text, std::string_view innerKey = {}) {
    if (const auto value = object_.find(key)) {
      const bool nested = !innerKey.empty() && value->value().is_object();
      leniently([&] { text = trim(nested ? value->stringOr(innerKey) : value->string()); });
    }
  }

  static RelativePath pathOf(const JsonReader& value) {
    auto path = RelativePath::parse(trim(value.string()));
    if (!path) {
      value.fail("must be a path inside the plugin, written with `/` and without `..`");
    }
    return std::move(*path);
  }

  void readCommands() {
    const auto map = object_.find("commands");
    if (!map || !map->value().is_object()) {
      manifest_.commands = readPaths("commands");
      return;
    }
    manifest_.commands.emplace();
    manifest_.otherParts.emplace_back("commands", compactJson(map->value()));
    for (const auto& member : map->members()) {
      leniently([&] { manifest_.declaredCommands.push_back(readCommand(member.first, member.second)); });
    }
  }

  static DeclaredCommand readCommand(const std::string& name, const JsonReader& entry) {
    if (!SkillName::parse(name)) {
      entry.fail("is no name for a command");
    }
    DeclaredCommand command{.name = name};
    if (const auto source = entry.find("source")) {
      command.source = pathOf(*source);
    } else {
      command.content = entry.at("content").string();
    }
    for (const auto& [key, yamlKey] : {std::pair{"description", "description"},
                                       {"argumentHint", "argument-hint"},
                                       {"allowedTools", "allowed-tools"},
                                       {"model", "model"}}) {
      if (const auto value = entry.find(key)) {
        command.frontmatter.emplace_back(yamlKey, compactJson(value->value()));
      }
    }
    return command;
  }

  std::optional<std::vector<RelativePath>> readPaths(std::string_view key) {
    if (!object_.find(key)) {
      return std::nullopt;
    }
    std::vector<RelativePath> paths;
    forEach(key, [&](const JsonReader& value) { paths.push_back(pathOf(value)); });
    return paths;
  }

  const JsonReader& object_;
  PluginManifest& manifest_;
  bool rejectsFaults_;
};

bool isAgentPluginName(std::string_view name) {
  constexpr std::string_view allowed = "-.abcdefghijklmnopqrstuvwxyz0123456789";
  const std::string_view edges = allowed.substr(2);
  return name.size() <= 64 && name.find_first_not_of(allowed) == std::string_view::npos &&
         name.find_first_of(edges) == 0 && name.find_last_of(edges) == name.size() - 1 &&
         name.find("--") == std::string_view::npos && name.find("..") == std::string_view::npos;
}

std::string readName(const JsonReader& object) {
  std::string name(trim(object.at("name").string()));
  if (name.empty() || printableLine(name) != name) {
    object.at("name").fail("must be one line of printable text");
  }
  return name;
}

PluginManifest readAgentPlugin(const JsonReader& object, const std::string& fileName) {
  PluginManifest manifest{.name = readName(object)};
  const std::string schema = object.stringOr("$schema").substr(agentPluginsSchemas.size());
  if (schema == "1.1.0/plugin.schema.json") {
    manifest.warnings.push_back(
        fmt::format("{}: Agent Plugins 1.1.0 is a draft, and was read as 1.0.0", fileName));
  } else if (schema != "1.0.0/plugin.schema.json") {
    object.at("$schema").fail("names a version of Agent Plugins other than 1.0.0");
  }
  if (!isAgentPluginName(manifest.name)) {
    object.at("name").fail("must be at most 64 of a-z, 0-9 and single inner `-` or `.`");
  }
  KeyReader(object, manifest, true).readDetails();
  for (const auto& extension : object.value().value("extensions", Json()).is_object()
                                   ? object.membersAt("extensions")
                                   : std::vector<std::pair<std::string, JsonReader>>()) {
    manifest.unusedKeys.push_back("extensions." + extension.first);
  }
  constexpr std::array<std::string_view, 10> knownKeys{"$schema",  "name",       "version", "description",
                                                       "homepage", "repository", "license", "author",
                                                       "keywords", "extensions"};
  for (const auto& [key, value] : object.members()) {
    if (!contains(knownKeys, key) || (key == "extensions" && !value.value().is_object())) {
      manifest.warnings.push_back(
          fmt::format("{}: `{}` is not as Agent Plugins 1.0.0 defines it, and was ignored", fileName,
                      printableLine(key)));
    }
  }
  return manifest;
}

/// Vendors add keys freely, so only one that looks like a slip for a key of ours is worth a word.
void warnOfMisspeltKeys(const JsonReader& object, const std::string& fileName, PluginManifest& manifest) {
  constexpr std::array<std::string_view, 7> keys{"version",  "description", "dependencies", "skills",
                                                 "commands", "agents",      "mcpServers"};
  for (const auto& [key, value] : object.members()) {
    for (const std::string_view known : keys) {
      if (key != known && key.size() < 2 * known.size() &&
          editDistance(lowerAscii(trim(key)), lowerAscii(known)) <= 1) {
        manifest.warnings.push_back(
            fmt::format("{}: `{}` was ignored; did you mean `{}`?", fileName, printableLine(key), known));
      }
    }
  }
}

}  // namespace

std::vector<PluginOption> optionsOf(const PluginManifest& manifest) {
  std::vector<PluginOption> options;
  for (const auto& [key, text] : manifest.otherParts) {
    const Json declared = key == "userConfig" ? Json::parse(text) : Json::object();
    for (const auto& [name, entry] : declared.items()) {
      if (entry.is_object()) {
        const Json value = entry.value("default", Json());
        options.push_back({name,
                           value.is_null() ? std::nullopt
                                           : std::optional(value.is_string() ? value.get<std::string>()
                                                                             : compactJson(value)),
                           entry.value("sensitive", Json()) == true, entry.value("required", Json()) == true,
                           entry.value("type", Json()).is_string() ? entry.value("type", "") : ""});
      }
    }
  }
  return options;
}

const std::vector<std::string_view>& pluginManifestPlaces() {
  static const std::vector<std::string_view> places{".claude-plugin/plugin.json",
                                                    ".codex-plugin/plugin.json",
                                                    ".cursor-plugin/plugin.json",
                                                    ".plugin/plugin.json",
                                                    "plugin.json",
                                                    ".github/plugin/plugin.json"};
  return places;
}

PluginManifest readPluginKeys(const JsonReader& object, const std::string& fileName) {
  PluginManifest manifest{.name = readName(object)};
  KeyReader keys(object, manifest, false);
  keys.readDetails();
  keys.readComponents();
  keys.readDependencies();
  warnOfMisspeltKeys(object, fileName, manifest);
  constexpr std::array usedKeys{"$schema",      "name",       "version",  "description", "author",
                                "homepage",     "repository", "license",  "category",    "keywords",
                                "tags",         "skills",     "commands", "agents",      "mcpServers",
                                "dependencies", "source",     "strict",   "policy",      "metadata"};
  for (const auto& member : object.members()) {
    if (!contains(usedKeys, member.first) && findIf(manifest.otherParts, [&](const auto& part) {
                                               return part.first == member.first;
                                             }) == nullptr) {
      manifest.unusedKeys.push_back(member.first);
    }
  }
  return manifest;
}

PluginManifest parsePluginManifest(std::string_view bytes, const std::string& fileName) {
  const JsonOrigin origin{fileName};
  const Json document = parseEditedJson(bytes, origin);
  const JsonReader object(document, origin);
  return object.stringOr("$schema").starts_with(agentPluginsSchemas) ? readAgentPlugin(object, fileName)
                                                                     : readPluginKeys(object, fileName);
}

}  // namespace skills
