#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "client/installer/place_scan.hpp"
#include "client/installer/scope_storage.hpp"
#include "client/installer/state.hpp"
#include "support/reporter.hpp"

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
  std::vector<FamilyState> families;
  /// By family and agent, in global scope: the skills folder, which depended on the environment.
  std::map<std::pair<std::string, std::string>, std::string> destinations;
  /// By real path: the version that was last written or seen there.
  std::map<std::string, Digest> versions;
  /// By `settingIdentity`: what the settings editor created for it.
  std::map<std::string, std::string> settingNotes;
  std::set<std::pair<PathMark, std::string>> marks;

  const FamilyState* find(const std::string& id) const;
  /// Stores it without the members that are never recorded.
  void put(const FamilyState& family);
  void erase(const std::string& id);
  bool isMarked(PathMark mark, const fs::path& path) const { return marks.contains({mark, path.native()}); }

  bool operator==(const Records&) const = default;
};

/// Equal for two settings that cannot both be in a file.
std::string settingIdentity(const Setting& setting);

struct StoredRecords {
  Records records;
  StatCache statCache;
};

/// A records file is written once and then renamed into place, so it needs no journal and no locks of its
/// own.
void writeRecordsFile(const fs::path& file, const Records& records, const StatCache& statCache);
/// Throws `DamagedDatabase`.
StoredRecords readRecordsFile(const fs::path& file);
/// Empty if the file is missing or damaged.
std::optional<StoredRecords> readIfSound(const fs::path& file);

/// A scope's records, which are empty only if it never had any. Damaged ones are reported and set aside, and
/// the spare copy takes their place; without a sound spare, that is an error. `locked` says that the caller
/// holds the scope's lock.
StoredRecords loadRecords(const ScopeStorage& storage, bool locked, Reporter& reporter);

}  // namespace skills
