#include <fmt/format.h>

#include <algorithm>

#include "client/sources/marketplaces/marketplace_entry.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Many repositories are called "skills", so a name from GitHub starts with the owner.
std::string impliedNameOf(const Release& release) {
  const std::string identity = release.source.identity();
  const bool isShorthand = release.source.kind == &gitKind && !contains(identity, ':');
  const auto name = SkillName::slug(isShorthand ? identity : release.name);
  return name ? name->text() : "";
}

}  // namespace

MarketplaceManifest impliedMarketplace(const Package& package) {
  MarketplaceManifest marketplace{.name = impliedNameOf(package.release)};
  Reporter quiet;  // Discovery names the manifests that cannot be read.
  const std::vector<Plugin> plugins =
      package.listedSkills ? std::vector<Plugin>() : findPlugins(*package.tree, package.base, quiet);
  const auto add = [&](MarketplaceEntry entry, const RelativePath& folder) {
    const auto name = SkillName::slug(entry.manifest.name);
    if (!name || findIf(marketplace.entries,
                        [&](const MarketplaceEntry& other) { return other.manifest.name == name->text(); })) {
      marketplace.warnings.push_back(fmt::format(
          "{} is not listed, as it has no name of its own that can be typed; add it from its source",
          folder.text()));
      return;
    }
    entry.manifest.name = name->text();
    entry.location.path = folder.relativeTo(package.base);
    marketplace.entries.push_back(std::move(entry));
  };
  for (const Plugin& plugin : plugins) {
    add({.manifest = {.name = plugin.manifest.name, .description = plugin.manifest.description}},
        plugin.root);
  }
  const Discovery discovery = discoverPackageSkills(package);
  append(marketplace.warnings, discovery.warnings);
  for (const FoundSkill& skill : discovery.skills) {
    if (skill.path.isWithin(package.base) && std::ranges::none_of(plugins, [&](const Plugin& plugin) {
          return skill.path.isWithin(plugin.root);
        })) {
      add({.manifest = {.name = skill.folder.text(), .description = skill.description}, .isLoneSkill = true},
          skill.path);
    }
  }
  return marketplace;
}

}  // namespace skills
