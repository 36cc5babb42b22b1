#pragma once

#include <optional>
#include <string>

#include "client/operations/session.hpp"
#include "client/project/family.hpp"

/// From a package to a skill's files as they are installed.
namespace skills {

/// Narrows `package` to the plugin of that name among those that it holds. An empty name changes nothing.
Package narrowToPlugin(Package package, const std::string& plugin, Reporter& reporter);
/// The plugin that the package is: the one that was named, or the one at its base.
std::optional<Plugin> pluginOf(const Package& package);
/// What `-s` takes for exactly the skill at `path`.
std::string pathSelector(const RelativePath& path);
Discovery discoverIn(const Package& package, const Environment& environment, std::vector<std::string> wanted,
                     bool fullDepth);

/// Mends, renames and restricts the published `files` as `skill` says, and fills in its digests and mends.
FileTree prepareSkill(FamilySkill& skill, FileTree files);

/// Everything that `family` installs, read again from the release that it pins, by tree digest.
std::map<Digest, FileTree> readPinnedFiles(Session& session, const Family& family);

}  // namespace skills
