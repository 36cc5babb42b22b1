#include "index/submission.hpp"

#include <fmt/format.h>

#include "registry-schema/discovery.hpp"
#include "registry-schema/plugins/plugin_files.hpp"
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
  for (const auto& [folder, prompts] : {std::pair{"commands", &components.commands},
                                        {"agents", &components.subagents},
                                        {"rules", &components.rules}}) {
    for (const PluginPrompt& prompt : *prompts) {
      files.emplace(RelativePath::require(folder) / prompt.installPath, readPrompt(tree, prompt));
    }
  }
  plugin.manifest.commands = plugin.manifest.agents = std::nullopt;
  std::erase_if(plugin.manifest.otherParts,
                [](const auto& part) { return part.first == "commands" || part.first == "rules"; });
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

/// Adds the parts as a client will find them.
void listParts(const FileTree& files, PublishedVersion& release) {
  constexpr std::size_t longestDescription = 1024;
  const auto tree = openMemoryTree(files);
  const Plugin plugin = readPlugin(*tree, {}).value_or(Plugin());
  for (const FoundSkill& skill : discoverPluginSkills(*tree, plugin).skills) {
    release.skills.push_back(
        {skill.folder.text(), skill.description, skill.path, treeDigest(subtree(files, skill.path))});
  }
  Reporter quiet;
  for (const PartText& part : readPartTexts(*tree, readPluginComponents(*tree, plugin, quiet))) {
    release.parts.push_back({part.name, shorten(part.description, longestDescription)});
  }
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
  listParts(submission.files, submission.release);
  if (submission.listing.description.empty() && submission.release.skills.size() == 1) {
    submission.listing.description = submission.release.skills.front().description;
  }
  return submission;
}

}  // namespace skills
