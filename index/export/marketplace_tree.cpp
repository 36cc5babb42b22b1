#include "index/export/marketplace_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "registry-schema/plugins/plugin_files.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t longestListedName = 64;

/// Copilot refuses the whole marketplace over one other name.
bool isListableName(const std::string& name) {
  return name.size() <= longestListedName && name.find('_') == std::string::npos;
}

/// Each agent reads its own manifest first, and sees an update only if the version there changes.
void setVersionInManifests(FileTree& files, const std::string& version) {
  for (const std::string_view place : pluginManifestPlaces()) {
    const TreeFile* file = findFile(files, place);
    Json manifest =
        file == nullptr ? Json() : Json::parse(decodeText(file->content.bytes()).utf8, nullptr, false);
    if (manifest.is_object() && manifest.contains("name") && manifest["version"] != version) {
      manifest["version"] = version;
      files[RelativePath::require(place)] = {Blob(prettyJson(manifest))};
    }
  }
}

/// Claude Code refuses to install a plugin whose `agents` names a folder.
void nameSubagentsByFile(Plugin& plugin, SourceTree& tree) {
  const auto isFolder = [](const RelativePath& path) { return !path.text().ends_with(".md"); };
  if (plugin.manifest.agents && std::ranges::any_of(*plugin.manifest.agents, isFolder)) {
    Reporter quiet;
    plugin.manifest.agents =
        mapped(readPluginComponents(tree, plugin, quiet).subagents, &PluginPrompt::sourcePath);
  }
}

/// Above every release so far, and below any that can follow them, so it is never a real one's.
std::string emptyVersionAfter(const PluginDocument& plugin) {
  const Version newest = Version::parse(plugin.versions.front().version).value_or(Version());
  return Version{newest.majorPart, newest.minorPart, newest.patchPart + 1, {"revoked"}}.text();
}

}  // namespace

MarketplaceTree::MarketplaceTree(const std::string& registry, ExportSummary& summary) : summary_(summary) {
  // Codex takes no dot in this name, and Copilot no underscore.
  summary_.marketplace = replaceAll(replaceAll(registry, ".", "-"), "_", "-").substr(0, longestListedName);
}

void MarketplaceTree::add(const PluginDocument& plugin, const PublishedVersion& release, SourceTree& tree) {
  const PluginListing& listing = plugin.listing;
  if (!isListableName(listing.name)) {
    summary_.leftOut.push_back(
        fmt::format("{} is left out of the marketplace: Copilot takes no name with `_` or over {} characters",
                    listing.name, longestListedName));
    return;
  }
  Plugin contents = readPlugin(tree, {}).value_or(Plugin());
  contents.manifest.name = listing.name;
  nameSubagentsByFile(contents, tree);
  FileTree files = gatherPlugin(tree, contents, summary_.leftOut);
  setVersionInManifests(files, release.version);
  const std::string notice =
      plugin.deprecated ? fmt::format("Deprecated: {}. ", plugin.deprecated->text()) : "";
  list({{listing.name, release.version}, notice + listing.description, listing.category}, files);
}

void MarketplaceTree::addWithdrawn(const PluginDocument& plugin) {
  const std::string& name = plugin.listing.name;
  const PublishedVersion* revoked =
      findIf(plugin.versions, [](const PublishedVersion& each) { return each.revoked.has_value(); });
  if (revoked == nullptr) {
    summary_.leftOut.push_back(fmt::format("{} is left out: every version is yanked", name));
  } else if (isListableName(name)) {
    // Codex and Copilot go on loading a plugin that is merely unlisted.
    const std::string version = emptyVersionAfter(plugin);
    const std::string description = "Revoked: " + revoked->revoked.value_or("");
    const Json manifest{{"name", name}, {"version", version}, {"description", description}};
    list({{name, version, true}, description},
         {{RelativePath::require(claudeManifestPath), {Blob(prettyJson(manifest))}}});
  }
}

void MarketplaceTree::list(Entry entry, const FileTree& files) {
  const RelativePath folder = RelativePath::require("plugins") / entry.plugin.name;
  for (const auto& [path, file] : files) {
    files_.emplace(folder / path, file);
  }
  summary_.plugins.push_back(entry.plugin);
  entries_.push_back(std::move(entry));
}

FileTree MarketplaceTree::finish() {
  Json plugins = Json::array();
  for (const auto& [plugin, description, category] : entries_) {
    Json entry{{"name", plugin.name},
               {"version", plugin.version},
               {"description", printableLine(description)},
               {"source", "./plugins/" + plugin.name}};
    if (!category.empty()) {
      entry["category"] = printableLine(category);
    }
    plugins.push_back(std::move(entry));
  }
  const Json listing{{"name", summary_.marketplace},
                     {"owner", {{"name", summary_.marketplace}}},
                     {"plugins", std::move(plugins)}};
  files_[RelativePath::require(".claude-plugin/marketplace.json")] = {Blob(prettyJson(listing))};
  return std::move(files_);
}

}  // namespace skills
