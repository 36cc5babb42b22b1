#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "client/model/installation.hpp"

namespace skills {

/// What the installer remembers about a real path, or a key in a file.
enum class PathMark {
  MadeFolder = 1,    ///< A parent folder that goes when it is empty.
  OwnSource = 2,     ///< A place that a skill was added from, and that is never written.
  Approved = 3,      ///< A folder outside the project that `--force` allowed.
  NoLinks = 4,       ///< A folder in which a link could not be made.
  UsersSetting = 5,  ///< A `settingIdentity` whose value was there before ours, and stays after it.
};

/// All that is known about a scope.
struct Records {
  /// In order of id.
  std::vector<Installation> plugins;
  /// By plugin and agent, in global scope: the skills folder, which depended on the environment.
  std::map<std::pair<std::string, std::string>, std::string> destinations;
  /// By real path: the version that was last written or seen there.
  std::map<std::string, Digest> versions;
  /// By `settingIdentity`: what the settings editor created for it.
  std::map<std::string, std::string> settingNotes;
  std::set<std::pair<PathMark, std::string>> marks;

  const Installation* find(const std::string& id) const;
  /// Stores it without the members that are never recorded.
  void put(const Installation& plugin);
  void erase(const std::string& id);
  bool isMarked(PathMark mark, const Path& path) const { return marks.contains({mark, path.string()}); }

  bool operator==(const Records&) const = default;
};

/// Equal for two settings that cannot both be in a file.
std::string settingIdentity(const Setting& setting);

}  // namespace skills
