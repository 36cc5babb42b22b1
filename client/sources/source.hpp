#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/model/locked_plugin.hpp"
#include "client/model/source.hpp"
#include "registry-schema/dependency.hpp"
#include "registry-schema/discovery.hpp"
#include "support/files/files.hpp"
#include "support/process/environment.hpp"
#include "support/time.hpp"

namespace skills {

extern const SourceKind marketplaceKind;  ///< A plugin's name, in a registry or another marketplace.
extern const SourceKind gitKind;
extern const SourceKind folderKind;
extern const SourceKind fileKind;  ///< A local archive or a lone SKILL.md.
extern const SourceKind webKind;   ///< A well-known index or a direct download.

/// Throws a `Usage` error for text that is no source. Touches neither disk nor network.
Source parseSource(std::string_view text, const Environment& environment);
/// For `text()` that was stored in a file: a relative path starts at `folder`, and no variable has a say.
/// A query stays as it was stored, since the lock knows the plugin by that text.
Source parseStoredSource(std::string_view text, const Path& folder);

/// The source and the name in it that a plugin's id stands for.
std::pair<Source, std::string> parsePluginId(std::string_view id, const Path& projectRoot);

/// Whether a ref can only be a range of versions, such as "^1.2", to be met by a tag.
bool isRangeRef(std::string_view ref);

Source sourceOf(const Dependency& dependency);
/// A credential in the URL's query becomes a mask in the source's location.
Source webSourceOf(const std::string& url);
Source folderSource(const Path& folder);

/// One version of what a source offers. Making one fetches as little as the kind of source allows.
struct Release {
  Source source;  ///< With its marketplace, ref and subpath resolved.
  std::string name;
  std::string description;
  Pin pin;  ///< All empty for a folder, which must be read to know whether it changed.
  Trust trust = Trust::Local;
  std::optional<Time> date;
  bool yanked = false;
  std::optional<std::string> revoked;  ///< The reason.
  std::vector<Dependency> dependencies;
  /// What only a registry says: where it got the release, who submitted it, and who read it.
  std::string upstream;
  std::string publisher;
  std::vector<std::string> reviewers;
  std::string deprecated;  ///< The reason, with any successor.
};

/// A release whose files can be read.
struct Package {
  Release release;
  std::shared_ptr<SourceTree> tree;
  /// Where in `tree` the source points: its subpath, or the plugin's root.
  RelativePath base;
  /// Set for a plugin that a marketplace or registry names.
  std::optional<Plugin> plugin;
  /// The folder on disk that is the root of `tree`, if it is one.
  std::optional<Path> folder;
  /// Set where the source itself lists and names its skills, as a well-known index does.
  std::optional<std::vector<FoundSkill>> listedSkills;
  /// Where its marketplace lets it take dependencies from. Absent for a source that has no such list.
  std::optional<std::vector<std::string>> allowedMarketplaces;
};

/// The package's skills, by the rule that fits its kind of source. Fills in `options.rootName`.
Discovery discoverPackageSkills(const Package& package, DiscoveryOptions options = {});

/// The same, with the options that the environment sets.
Discovery discoverIn(const Package& package, const Environment& environment, std::vector<std::string> wanted,
                     bool fullDepth);

/// What `-s` takes for exactly the skill at `path`.
std::string pathSelector(const RelativePath& path);

/// The plugin that the package is: the one that was named, or the one at its base. A manifest that cannot be
/// read counts as none, unless `installed` would lose something that it defined, or is new and would get only
/// the skills of a plugin that has more.
std::optional<Plugin> pluginOf(const Package& package, const LockedPlugin* installed = nullptr);
/// The commands, subagents and rules of a source that has no manifest. `pluginOf` takes them only where the
/// source has no skills, or `installed` has some of them, since `npx skills` installs only the skills of such
/// a source.
std::optional<Plugin> impliedPluginOf(const Package& package);

}  // namespace skills
