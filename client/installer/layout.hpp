#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/installer/scope_context.hpp"

namespace skills {

/// One path that a skill or an asset occupies.
struct Place {
  /// As the user knows it.
  fs::path path;
  /// With the links of its parents resolved. Agents whose paths lead here share the place.
  fs::path real;
  /// What a family owns by it: `real`, or where a parked skill would be if it were not parked.
  fs::path claim;
  std::vector<std::string> agents;
  bool parked = false;
};

/// A skill or an asset, and where it goes. It points into the state that it was made from.
struct Item {
  std::string name;
  bool isSkill = true;
  bool isFolder = true;
  /// Whether every place but the first is a link to the first.
  bool linked = false;
  std::optional<Digest> digest;
  const FileTree* files = nullptr;
  std::optional<fs::path> liveFolder;
  std::optional<fs::path> sourceFolder;
  bool keepEdits = false;
  /// In table order, with the parked ones last.
  std::vector<Place> places;
};

/// Turns agents into places.
class Layout {
 public:
  /// A global destination that `records` holds for a family wins over today's environment.
  Layout(const ScopeContext& context, const Records& records) : context_(context), records_(records) {}

  /// Agents that have no destination in this scope get no place.
  Item itemOf(const FamilyState& family, const SkillState& skill);
  Item itemOf(const AssetState& asset);
  /// The skills, then the assets.
  std::vector<Item> itemsOf(const FamilyState& family);

 private:
  std::optional<fs::path> destination(const std::string& familyId, const std::string& agent);
  const fs::path& resolved(const fs::path& folder);

  const ScopeContext& context_;
  const Records& records_;
  std::map<std::string, std::optional<fs::path>> destinations_;
  std::map<std::string, fs::path> resolved_;
};

/// Throws `Refused` if `path` is written as part of the project but a link leads it out, or into `.git`.
/// `force` allows that, and `records` then remembers it.
void requireInsideProject(const ScopeContext& context, const fs::path& path, const fs::path& real, bool force,
                          Records& records);

}  // namespace skills
