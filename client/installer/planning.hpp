#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "client/installer/plan.hpp"
#include "client/installer/request.hpp"
#include "client/installer/step.hpp"
#include "client/installer/survey.hpp"

namespace skills {

struct SettingsPlanning;

/// A plan in the making.
struct Planning {
  const ScopeContext& context;
  Survey& survey;
  const Request& request;
  Plan& plan;
  PlannedWork& work;
  /// By real path: what stands at the present places of the families that change.
  std::map<std::string, PlaceFinding> held;
  /// The real paths that those families occupy afterwards.
  std::set<std::string> wanted;
  /// What `planSettings` keeps from one call to the next.
  std::shared_ptr<SettingsPlanning> settings;

  /// Null if the place is not one of those.
  const PlaceFinding* heldAt(const Place& place) const {
    const auto found = held.find(place.real.native());
    return found == held.end() ? nullptr : &found->second;
  }
  bool mayOverwrite() const { return request.force || request.overwriteOccupied; }
};

/// One family's share of it.
struct FamilyPlanning {
  std::string id;
  Request::Edits edits = Request::Edits::Keep;
  std::vector<EditConflict> conflicts;

  Request::Edits editsOf(const Item* item) const {
    return item != nullptr && item->keepEdits ? Request::Edits::Keep : edits;
  }
};

/// The tree digest of `files`. Throws `Unverified` if another is expected.
Digest requireTreeDigest(const FileTree& files, const std::optional<Digest>& expected, std::string_view name);

/// Compares a request with the records and the disk.
Plan planRequest(ScopeContext& context, const Request& request);

/// Adds the steps that take a skill or an asset from `before` to `after`. One of the two may be null.
PlannedSkill planItem(Planning& planning, FamilyPlanning& family, const Item* before, const Item* after);

/// Adds the steps that take a family's settings from `before` to `after`.
std::vector<PlannedExtra> planSettings(Planning& planning, FamilyPlanning& family,
                                       const std::vector<Setting>& before, const std::vector<Setting>& after);

}  // namespace skills
