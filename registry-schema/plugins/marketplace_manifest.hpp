#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "registry-schema/plugins/plugin_manifest.hpp"
#include "support/files/source_tree.hpp"

namespace skills {

/// Where a marketplace entry's files are.
struct PluginLocation {
  enum class Kind { Local, Git, Npm, Archive };

  Kind kind = Kind::Local;
  /// Local: from the marketplace's root, with `pluginRoot` applied. Git: inside the repository.
  RelativePath path;
  /// Git: a clone URL ("owner/repo" is expanded to GitHub's). Archive: its URL. Npm: its registry, if named.
  std::string url;
  std::string ref;
  std::string commit;  ///< Lower-case hex. Wins over `ref`.
  std::string sha256;  ///< Of an archive, in lower-case hex, if stated.
  std::string package;
  std::string packageRange;
};

struct MarketplaceEntry {
  /// `manifest.name` is the name that users type.
  PluginManifest manifest;
  PluginLocation location;
  bool strict = true;
  /// Why it cannot be installed: a `command` source, a path that leaves the marketplace, a malformed key.
  /// Empty for a sound entry.
  std::string problem;
  /// It stands for the one skill at its path, in a source that has no marketplace.json.
  bool isLoneSkill = false;
};

/// A marketplace.json of Claude Code, Codex, Cursor or Copilot.
struct MarketplaceManifest {
  std::string name;
  std::string owner;
  std::string description;
  std::string version;
  /// `metadata.pluginRoot`.
  RelativePath pluginRoot;
  /// Each has a name of its own. Nameless and repeated entries become `warnings`.
  std::vector<MarketplaceEntry> entries;
  /// Old name to new name, or to "" for a plugin that was removed.
  std::map<std::string, std::string> renames;
  /// `allowCrossMarketplaceDependenciesOn`.
  std::vector<std::string> allowedMarketplaces;
  std::vector<std::string> warnings;
};

/// The entry that `renames` lead to from `name`. `name` itself if it is listed, or they lead to none.
std::string nameAfterRenames(const MarketplaceManifest& marketplace, const std::string& name);

/// Where a marketplace.json is looked for, in order.
const std::vector<std::string_view>& marketplaceManifestPlaces();

/// Throws `Failed`, with `fileName`, the place and the cause, only if the file as a whole is unreadable.
MarketplaceManifest parseMarketplaceManifest(std::string_view bytes, const std::string& fileName);
/// The first manifest of the marketplace whose root is `root`. Empty if there is none.
std::optional<MarketplaceManifest> readMarketplace(SourceTree& tree, const RelativePath& root);

}  // namespace skills
