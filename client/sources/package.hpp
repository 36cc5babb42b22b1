#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/sources/source.hpp"
#include "registry-schema/discovery.hpp"
#include "registry-schema/plugins/plugin.hpp"

namespace skills {

/// A release whose files can be read.
struct Package {
  Release release;
  std::shared_ptr<SourceTree> tree;
  /// Where in `tree` the source points: its subpath, or the plugin's root.
  RelativePath base;
  /// Set for a plugin that a marketplace or registry names.
  std::optional<Plugin> plugin;
  /// The folder on disk that is the root of `tree`, if it is one.
  std::optional<fs::path> folder;
  /// Set where the source itself lists and names its skills, as a well-known index does.
  std::optional<std::vector<FoundSkill>> listedSkills;
};

/// The package's skills, by the rule that fits its kind of source. Fills in `options.rootName`.
Discovery discoverPackageSkills(const Package& package, DiscoveryOptions options = {});

}  // namespace skills
