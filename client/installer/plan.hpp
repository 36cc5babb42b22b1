#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/installer/state.hpp"
#include "client/installer/text_merge.hpp"

namespace skills {

/// What happens to a skill, an asset or a setting.
enum class ItemChange {
  Unchanged,
  Added,
  Changed,   ///< Other content.
  Merged,    ///< Other content, with the user's edits carried over.
  Replaced,  ///< The same content, but its places change: restored, moved, parked, or for other agents.
  Dropped,
};
/// "unchanged", "added", "changed", "merged", "replaced" or "dropped".
std::string_view describe(ItemChange change);

struct PlannedPlace {
  enum class Action { Keep, Copy, Link, Remove, LeaveSource };

  /// The skill's own folder, as its first agent names it.
  fs::path path;
  /// Who reads it.
  std::vector<std::string> agents;
  Action action = Action::Keep;
  /// Whether the place is a link afterwards.
  bool isLink = false;
  bool parked = false;
};

struct PlannedSkill {
  std::string folder;
  ItemChange change = ItemChange::Unchanged;
  std::vector<PlannedPlace> places;
  /// Paths in the skill that are executable and were not in the installed version.
  std::vector<std::string> newExecutables;
};

/// An asset or a setting.
struct PlannedExtra {
  std::string label;
  fs::path path;
  ItemChange change = ItemChange::Unchanged;
};

struct PlannedFamily {
  std::string id;
  bool isNew = false;
  bool dropped = false;
  std::vector<PlannedSkill> skills;
  std::vector<PlannedExtra> extras;

  /// Whether any skill or extra changes.
  bool changes() const;
};

/// Work of the user's that the plan displaces. It goes to a backup.
struct OccupiedPlace {
  fs::path path;
  /// Completes "`path` ...": "was edited", "was not installed by skills".
  std::string reason;
  /// `apply` refuses while this is set: plan again with `overwriteOccupied` or `force`.
  bool needsConsent = false;
};

/// `force` took a name from another family, whose entry in `Plan::outcome` no longer lists that place.
struct OwnershipMove {
  std::string name;
  std::string fromFamily;
  std::string toFamily;

  bool operator==(const OwnershipMove&) const = default;
};

struct EditConflict {
  /// The edited file.
  fs::path path;
  /// Such as "changed both here and upstream".
  std::string reason;
  /// In the edited file. Empty if the conflict is about the file as a whole.
  std::vector<LineRange> lines;
};

/// A family of the request that stays as it is.
struct HeldBackFamily {
  std::string id;
  std::vector<EditConflict> conflicts;
};

/// What `apply` needs beyond what is shown.
struct PlannedWork;

/// What a request comes to. Making one writes nothing.
struct Plan {
  std::string summary;
  /// The families that the request names or takes a name from, but for those held back.
  std::vector<PlannedFamily> families;
  std::vector<HeldBackFamily> heldBack;
  std::vector<OccupiedPlace> occupied;
  std::vector<OwnershipMove> moves;
  std::vector<std::string> warnings;
  /// The documents that will really change.
  std::vector<fs::path> documents;
  /// Every family of the scope afterwards, in order of id, with digests and without files.
  std::vector<FamilyState> outcome;
  /// False if nothing changes that the user would see. Call `apply` all the same: it stores what was assumed,
  /// and otherwise writes nothing.
  bool changesAnything = false;
  std::shared_ptr<PlannedWork> work;

  bool needsConsent() const;
};

struct Backup {
  fs::path original;
  fs::path keptAt;
};

struct Applied {
  std::vector<Backup> backups;
  std::vector<std::string> warnings;
};

}  // namespace skills
