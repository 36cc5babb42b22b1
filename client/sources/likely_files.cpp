#include <algorithm>
#include <array>
#include <set>

#include "client/audit/paths.hpp"
#include "client/sources/provider.hpp"
#include "registry-schema/plugins/marketplace_manifest.hpp"
#include "registry-schema/plugins/plugin_manifest.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using Folders = std::set<std::string, std::less<>>;

bool isSkillFile(const RelativePath& path) {
  return equalsIgnoringCase(path.fileName(), skillFileName);
}

bool isManifest(const RelativePath& path) {
  constexpr std::array<std::string_view, 4> names{"plugin.json", "skills-lock.json", ".mcp.json", "mcp.json"};
  return contains(names, path.fileName());
}

/// Whether one of the folders that lead to `path` is listed, by its path or by its name.
bool liesInAny(std::string_view path, const Folders& folders, bool byName) {
  for (std::size_t start = 0, slash = path.find('/'); slash != std::string_view::npos;
       start = slash + 1, slash = path.find('/', start)) {
    if (folders.contains(path.substr(0, slash)) ||
        (byName && folders.contains(path.substr(start, slash - start)))) {
      return true;
    }
  }
  return false;
}

/// A command, a subagent or a rule, whose description a marketplace's catalogue has.
bool isLikelyPrompt(const RelativePath& path) {
  static const Folders folders{"agents", "commands", "rules"};
  const std::string& text = path.text();
  return (text.ends_with(".md") || text.ends_with(".mdc") || text.ends_with(".toml")) &&
         liesInAny(text, folders, true);
}

Folders foldersNamed(const std::vector<std::string>& names, const RelativePath& base) {
  Folders folders;
  for (const std::string& name : names) {
    const RelativePath path = RelativePath::parse(name).value_or(base);
    folders.insert({lowerAscii(path.text()), lowerAscii((base / path).text())});
  }
  return folders;
}

}  // namespace

std::vector<RelativePath> likelyFiles(const GitTree& tree, const RelativePath& base, const Demand& demand) {
  const auto hasAny = [&](const std::vector<std::string_view>& places) {
    return std::ranges::any_of(places,
                               [&](std::string_view place) { return tree.leaves().contains(base / place); });
  };
  Folders named = foldersNamed(demand.plugins, base);
  const auto isNamed = [&](const RelativePath& file) {
    return liesInAny(lowerAscii(file.text()), named, true);
  };
  const bool namesPlugins = !named.empty();
  const bool findsThem = std::ranges::any_of(tree.leaves(), [&](const auto& leaf) {
    return namesPlugins && leaf.first.fileName() == "plugin.json" && isNamed(leaf.first);
  });
  const bool isThePlugin = namesPlugins && !findsThem && hasAny(pluginManifestPlaces());
  // A marketplace says where its plugins are, so nothing else is looked through.
  const bool isListed = namesPlugins && hasAny(marketplaceManifestPlaces());
  const bool looksAround = demand.wantsCatalog || !isListed || !findsThem;
  if (isThePlugin) {
    named.clear();
  }
  named.merge(foldersNamed(demand.skills, base));
  const bool wantsAll =
      named.contains("*") || isThePlugin || (demand.extent == Demand::Extent::AllSkills && named.empty());

  Folders skills;
  for (const auto& [path, leaf] : tree.leaves()) {
    if (isSkillFile(path) && (wantsAll || isNamed(path) || (path.depth() == 1 && named.contains("")))) {
      skills.insert(path.parent().text());
    }
  }
  const bool takesAll = demand.extent == Demand::Extent::AllFiles || (base.empty() && skills.contains("")) ||
                        (isThePlugin && demand.isIntact);
  std::vector<RelativePath> paths;
  for (const auto& [path, leaf] : tree.leaves()) {
    if (path.isWithin(base) &&
        (takesAll || leaf.isLink || path.fileName() == "marketplace.json" || isNamed(path) ||
         (looksAround && (isManifest(path) || isSkillFile(path))) || liesInAny(path.text(), skills, false) ||
         ((demand.wantsCatalog || isThePlugin) && isLikelyPrompt(path)))) {
      paths.push_back(path);
    }
  }
  return paths;
}

}  // namespace skills
