#include "index/submission.hpp"

#include <fmt/format.h>

#include <tuple>

#include "registry-schema/discovery.hpp"
#include "registry-schema/skill_files.hpp"
#include "registry-schema/tree_links.hpp"
#include "registry-schema/version.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string publishableVersion(const PluginManifest& manifest) {
  if (!isRegistryName(manifest.name)) {
    throw Error(ExitCode::Refused, fmt::format("`{}` cannot be a plugin's name in a registry", manifest.name),
                fmt::format("in plugin.json, {}", registryNameRule));
  }
  const auto version = Version::parse(manifest.version);
  if (!version) {
    throw Error(ExitCode::Refused,
                manifest.version.empty() ? fmt::format("{} has no version", manifest.name)
                                         : fmt::format("the version `{}` of {} is not a semantic one",
                                                       printableLine(manifest.version), manifest.name),
                "give it one such as \"version\": \"1.0.0\" in plugin.json");
  }
  return version->text();
}

void addFolder(FileTree& files, SourceTree& tree, const RelativePath& from, const RelativePath& to,
               Reporter& reporter) {
  CollectedFolder collected = collectFolder(tree, from);
  for (const std::string& warning : collected.warnings) {
    reporter.warn(warning);
  }
  for (auto& [path, file] : collected.files) {
    files.emplace(to / path, std::move(file));
  }
}

/// For a plugin that is cut out of a larger tree: its skills, what else it declares, and the licence.
void addListedParts(FileTree& files, SourceTree& tree, Plugin& plugin, Reporter& reporter) {
  const PluginComponents components = readPluginComponents(tree, plugin, reporter);
  for (const auto& [folder, prompts] :
       {std::pair{"commands", &components.commands}, {"agents", &components.subagents}}) {
    for (const PluginPrompt& prompt : *prompts) {
      files.emplace(RelativePath::require(folder) / prompt.installPath, tree.read(prompt.sourcePath));
    }
  }
  plugin.manifest.commands = plugin.manifest.agents = std::nullopt;
  plugin.manifest.mcpServers = components.mcpServers;
  plugin.manifest.mcpFiles.clear();
  for (const SourceEntry& entry : tree.list(plugin.root)) {
    const std::string name = lowerAscii(entry.name);
    if (entry.kind == SourceEntry::Kind::File && (name.starts_with("licen") || name.starts_with("notice"))) {
      files.emplace(RelativePath::require(entry.name), tree.read(plugin.root / entry.name));
    }
  }
}

/// Also makes the manifest's paths those of the result.
FileTree gatherFiles(SourceTree& tree, Plugin& plugin, const std::vector<FoundSkill>& skills,
                     Reporter& reporter) {
  // A manifest that we add must not land inside the skill.
  const bool isBareSkill = skills.size() == 1 && skills.front().path == plugin.root &&
                           !findFirstFile(tree, plugin.root, pluginManifestPlaces());
  FileTree files;
  if (!isBareSkill && !plugin.onlyListedSkills) {
    addFolder(files, tree, plugin.root, {}, reporter);
    return files;
  }
  addListedParts(files, tree, plugin, reporter);
  plugin.manifest.skills.clear();
  for (const FoundSkill& skill : skills) {
    addFolder(files, tree, skill.path, RelativePath::require("skills") / skill.folder.text(), reporter);
  }
  return files;
}

Json describe(const McpServer& server) {
  const auto objectOf = [](const McpServer::Pairs& pairs) {
    return Json::object_t(pairs.begin(), pairs.end());
  };
  if (server.transport != McpServer::Transport::Stdio) {
    return {{"type", server.transport == McpServer::Transport::Sse ? "sse" : "http"},
            {"url", server.url},
            {"headers", objectOf(server.headers)}};
  }
  Json json = {
      {"command", server.command}, {"args", server.arguments}, {"env", objectOf(server.environment)}};
  if (!server.workingFolder.empty()) {
    json["cwd"] = server.workingFolder;
  }
  return json;
}

Json describe(const std::vector<RelativePath>& paths) {
  Json list = Json::array();
  for (const RelativePath& path : paths) {
    list.push_back("./" + path.text());
  }
  return list;
}

/// Whether the two install the same, under the same name and version.
bool agree(const PluginManifest& left, const PluginManifest& right) {
  const auto essence = [](const PluginManifest& each) {
    return std::tie(each.name, each.version, each.dependencies, each.skills, each.commands, each.agents,
                    each.mcpFiles, each.mcpServers);
  };
  return essence(left) == essence(right);
}

/// Sets in `json` what differs between the manifest that it holds and the wanted one. Other keys stay.
void amendManifest(Json& json, const PluginManifest& own, const PluginManifest& wanted) {
  json.erase("$schema");
  json["name"] = wanted.name;
  json["version"] = wanted.version;
  json["description"] = wanted.description;
  if (own.dependencies != wanted.dependencies) {
    Json& list = json["dependencies"] = Json::array();
    for (const Dependency& each : wanted.dependencies) {
      list.push_back({{"name", each.name}, {"marketplace", each.marketplace}, {"version", each.range}});
    }
  }
  if (own.skills != wanted.skills) {
    json["skills"] = describe(wanted.skills);
  }
  if (wanted.commands && own.commands != wanted.commands) {
    json["commands"] = describe(*wanted.commands);
  }
  if (wanted.agents && own.agents != wanted.agents) {
    json["agents"] = describe(*wanted.agents);
  }
  if (own.mcpFiles != wanted.mcpFiles || own.mcpServers != wanted.mcpServers) {
    Json& list = json["mcpServers"] = describe(wanted.mcpFiles);
    for (const McpServer& server : wanted.mcpServers) {
      list.push_back(Json::object({{server.name, describe(server)}}));
    }
  }
}

void settleManifest(FileTree& files, const PluginManifest& wanted) {
  const auto tree = openMemoryTree(files);
  PluginManifest own;
  Json json = Json::object();
  if (const auto place = findFirstFile(*tree, {}, pluginManifestPlaces())) {
    const std::string bytes = readManifestBytes(*tree, *place);
    own = parsePluginManifest(bytes, place->text());
    json = parseEditedJson(bytes, {place->text()});
  }
  if (!agree(own, wanted)) {
    amendManifest(json, own, wanted);
    files[RelativePath::require(pluginManifestPlaces().front())] = {Blob(prettyJson(json))};
  }
}

/// As a client will find them.
std::vector<PublishedSkill> listSkills(const FileTree& files) {
  const auto tree = openMemoryTree(files);
  std::vector<PublishedSkill> skills;
  for (const FoundSkill& skill :
       discoverPluginSkills(*tree, readPlugin(*tree, {}).value_or(Plugin())).skills) {
    skills.push_back(
        {skill.folder.text(), skill.description, skill.path, treeDigest(subtree(files, skill.path))});
  }
  return skills;
}

}  // namespace

Submission prepareSubmission(SourceTree& tree, const Plugin& plugin, Reporter& reporter) {
  const PluginManifest& manifest = plugin.manifest;
  Submission submission;
  submission.release.version = publishableVersion(manifest);
  submission.listing = {manifest.name,    manifest.description, manifest.keywords, manifest.category,
                        manifest.license, manifest.author,      manifest.homepage};
  for (const Dependency& dependency : manifest.dependencies) {
    submission.release.dependencies.push_back({dependency.name, dependency.marketplace, dependency.range});
  }

  const Discovery discovery = discoverPluginSkills(tree, plugin);
  for (const std::string& warning : discovery.warnings) {
    reporter.warn(warning);
  }
  Plugin arranged = plugin;
  submission.files = gatherFiles(tree, arranged, discovery.skills, reporter);
  settleManifest(submission.files, arranged.manifest);
  submission.release.skills = listSkills(submission.files);
  if (submission.listing.description.empty() && submission.release.skills.size() == 1) {
    submission.listing.description = submission.release.skills.front().description;
  }
  return submission;
}

}  // namespace skills
