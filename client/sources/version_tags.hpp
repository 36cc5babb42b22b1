/// The tags of a repository that name versions, either of all of it or of one of its packages.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "client/model/source.hpp"
#include "registry-schema/version.hpp"

namespace skills {

struct VersionTag {
  std::string name;
  std::string commit;
  Version version;
  /// What stands before the version and its "v", such as "kit--".
  std::string prefix;
};

/// Of the tags, given with their commits, those that end in a version. Newest first.
std::vector<VersionTag> versionTagsOf(const std::map<std::string, std::string>& tags);

/// Gives the name in the manifest of the source's plugin, or "". That costs a fetch, so it is asked last.
using PluginNameFinder = std::function<std::string()>;

/// The one series of `tags` by which the range in `source.ref` is met: that of the source's folder or plugin,
/// else the repository's. If no series meets it, the first of those that has any tags.
std::vector<VersionTag> seriesOfTags(const std::vector<VersionTag>& tags, const Source& source,
                                     const PluginNameFinder& findPluginName);

/// The last part of the source's folder, or else the name of its repository.
std::string nameOfGitSource(const Source& source);

}  // namespace skills
