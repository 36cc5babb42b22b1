#include "registry-schema/plugins/plugin_files.hpp"

#include <tuple>

#include "registry-schema/skill_files.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Json pathsToJson(const std::vector<RelativePath>& paths) {
  return mapped(paths, [](const RelativePath& path) { return "./" + path.text(); });
}

/// Whether the two install the same, under the same name and version.
bool agree(const PluginManifest& left, const PluginManifest& right) {
  const auto essence = [](const PluginManifest& each) {
    return std::tie(each.name, each.version, each.dependencies, each.skills, each.commands, each.agents,
                    each.mcpFiles, each.mcpServers, each.otherParts);
  };
  return essence(left) == essence(right);
}

/// For a key that both a plugin and its marketplace entry have.
void addToKey(Json& known, const Json& more, std::string_view key) {
  if (known.is_null() || known == more) {
    known = more;
  } else if (known.is_object() && more.is_object() && key != "hooks") {
    known.update(more);
  } else {
    known = known.is_array() ? known : Json::array({known});
    for (const Json& each : more.is_array() ? more : Json::array({more})) {
      known.push_back(each);
    }
  }
}

/// Sets in `json` what differs between the manifest that it holds and the wanted one. Other keys stay.
void amendManifest(Json& json, const PluginManifest& own, const PluginManifest& wanted) {
  json.erase("$schema");
  json["name"] = wanted.name;
  if (!wanted.version.empty()) {
    json["version"] = wanted.version;
  }
  json["description"] = wanted.description;
  if (own.dependencies != wanted.dependencies) {
    Json& list = json["dependencies"] = Json::array();
    for (const Dependency& each : wanted.dependencies) {
      list.push_back({{"name", each.name}, {"marketplace", each.marketplace}, {"version", each.range}});
    }
  }
  if (own.skills != wanted.skills) {
    json["skills"] = pathsToJson(wanted.skills);
  }
  if (wanted.commands && own.commands != wanted.commands) {
    json["commands"] =
        wanted.commands->empty() && !wanted.declaredCommands.empty() ? Json() : pathsToJson(*wanted.commands);
  }
  if (wanted.agents && own.agents != wanted.agents) {
    json["agents"] = pathsToJson(*wanted.agents);
  }
  if (own.mcpFiles != wanted.mcpFiles || own.mcpServers != wanted.mcpServers) {
    Json& list = json["mcpServers"] = pathsToJson(wanted.mcpFiles);
    for (const McpServer& server : wanted.mcpServers) {
      list.push_back(Json::object({{server.name, entryOf(server)}}));
    }
  }
  for (const auto& part : wanted.otherParts) {
    if (!contains(own.otherParts, part)) {
      addToKey(json[part.first], Json::parse(part.second), part.first);
    }
  }
}

void writeManifest(FileTree& files, const PluginManifest& wanted, bool needsClaudes) {
  const auto tree = openMemoryTree(files);
  PluginManifest own;
  Json json = Json::object();
  const auto place = findFirstFile(*tree, {}, pluginManifestPlaces());
  if (place) {
    const std::string bytes = readManifestBytes(*tree, *place);
    own = parsePluginManifest(bytes, place->text());
    json = parseEditedJson(bytes, {place->text()});
  }
  if (!agree(own, wanted) || (needsClaudes && (!place || place->text() != claudeManifestPath))) {
    amendManifest(json, own, wanted);
    files[RelativePath::require(claudeManifestPath)] = {Blob(prettyJson(json))};
  }
}

}  // namespace

void settleManifest(FileTree& files, const PluginManifest& wanted) {
  writeManifest(files, wanted, false);
}

FileTree gatherPlugin(SourceTree& tree, const Plugin& plugin, std::vector<std::string>& warnings) {
  CollectedFolder collected = collectFolder(tree, plugin.root);
  append(warnings, collected.warnings);
  FileTree& files = collected.files;
  writeManifest(files, plugin.manifest, true);

  const std::string manifest = decodeText(findFile(files, claudeManifestPath)->content.bytes()).utf8;
  for (const char* folder :
       {".agents/", ".claude/", ".cline/", ".codex/", ".cursor/", ".gemini/", ".github/", ".opencode/"}) {
    if (manifest.find(folder) == std::string::npos) {
      std::erase_if(files, [&](const auto& file) { return file.first.text().starts_with(folder); });
    }
  }
  if (plugin.onlyListedSkills) {
    // Claude Code would load the rest of skills/ as well.
    std::erase_if(files, [&](const auto& file) {
      return file.first.text().starts_with("skills/") &&
             std::ranges::none_of(plugin.manifest.skills,
                                  [&](const RelativePath& listed) { return file.first.isWithin(listed); });
    });
  }
  return std::move(files);
}

}  // namespace skills
