#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "client/model/conflict.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/model/review.hpp"
#include "client/model/step.hpp"
#include "support/error.hpp"

namespace skills {

/// What happens to a placement or a setting.
enum class PartChange {
  Unchanged,
  Added,
  Changed,   ///< Other content.
  Merged,    ///< Other content, with the user's edits carried over.
  Replaced,  ///< The same content, but its places change: restored, moved, parked, or for other agents.
  Dropped,
};
inline std::string_view describe(PartChange change) {
  constexpr std::array words{"unchanged", "added", "changed", "merged", "replaced", "dropped"};
  return words.at(static_cast<std::size_t>(change));
}

struct PlannedPlace {
  enum class Action { Keep, Copy, Link, Remove, LeaveSource };

  /// The skill's own folder, as its first agent names it.
  Path path;
  /// Who reads it.
  std::vector<std::string> agents;
  Action action = Action::Keep;
  /// Whether the place is a link afterwards.
  bool isLink = false;
  bool parked = false;
};

/// A placement or a setting.
struct PlannedPart {
  std::string name;  ///< A skill's folder, or a label.
  Path path;         ///< Empty for a skill.
  PartChange change = PartChange::Unchanged;
  std::vector<PlannedPlace> places;  ///< Empty for a setting.
  /// Paths in it that are executable and were not in the installed version.
  std::vector<std::string> newExecutables;

  bool isSkill() const { return path.empty(); }
};

struct PlannedPlugin {
  std::string id;
  std::vector<PlannedPart> parts;
  std::vector<EditConflict> conflicts;
  /// Digests of files that the plan needs and lacks.
  std::set<Digest> missing;
  /// Those of installed versions that would tell local files from edits. The plan can do without them.
  std::set<Digest> wished;
  /// Files that get conflict markers.
  std::vector<Path> marked;
  /// Why it could not be planned, such as a folder that cannot be read.
  std::optional<Error> failure;

  // The installer leaves the rest to its caller.
  std::optional<LockedPlugin> before;
  std::optional<LockedPlugin> after;
  Edits edits = Edits::Keep;
  /// Whether its release was read for this plan, and not only named by a lock.
  bool wasRead = false;
  /// Whether the lock is to note its outputs anew, even if its inputs stay.
  bool renewsNotes = false;
  /// Whether `add` left it open if its hooks are wanted.
  bool mayAskForHooks = false;
  /// The folders of the skills that the command asked for.
  std::set<std::string> askedFor;
  /// The name of a plugin that needs it, if nobody asks for it.
  std::string neededBy;
  /// What the change comes to, where its parts would not say that.
  std::string summary;
  std::vector<std::string> notes;
  /// Notes that only `--verbose` shows.
  std::vector<std::string> details;
  /// The keys and files of the plugin that an agent, or all, do not get. One phrase each.
  std::vector<std::string> unused;
  std::vector<Omission> omissions;
  Review review;

  bool changes() const {
    return std::ranges::any_of(parts, [](const auto& part) { return part.change != PartChange::Unchanged; });
  }
};

/// A plugin that stays as it is while others move.
struct HeldBackPlugin {
  std::string id;
  Error reason;
  std::vector<EditConflict> conflicts;
};

/// Work of the user's that the plan displaces. It goes to a backup.
struct OccupiedPlace {
  Path path;
  /// Completes "`path` ...": "was edited", "was not installed by skills".
  std::string reason;
  bool needsConsent = false;
  bool holdsOnlyCaches = false;  ///< A program makes them again.
};

/// Two plugins want one path, or one key of a settings file.
struct Clash {
  std::string owner;
  std::string newcomer;
  /// The owner's placement or setting, and the agents that it has there.
  std::string name;
  Path path;
  std::vector<std::string> agents;
  bool isSkill = false;
};

/// What a command comes to. Making one writes nothing.
struct Plan {
  std::string summary;
  /// The user allows what is otherwise refused, such as a destination outside the project.
  bool force = false;

  /// A plan that has clashes has nothing else.
  std::vector<Clash> clashes;
  std::vector<PlannedPlugin> plugins;
  std::vector<HeldBackPlugin> heldBack;
  std::vector<OccupiedPlace> occupied;
  /// Sentences on what stands between the install and an agent's using it.
  std::vector<std::string> caveats;
  std::vector<std::string> warnings;
  /// The documents that will really change. For an undo, every path that changes.
  std::vector<Path> documents;
  /// False if nothing changes that the user would see. Applying it may still bring the records up to date.
  bool changesAnything = false;

  std::vector<Step> steps;
  std::vector<FolderMove> moves;
  /// As they will be afterwards.
  Records records;
  /// Installed versions that have no packed copy yet.
  std::map<Digest, std::shared_ptr<const FileTree>> newVersions;
  /// The number of the transaction that it reverses.
  std::optional<std::int64_t> undoes;

  bool needsConsent() const { return std::ranges::any_of(occupied, &OccupiedPlace::needsConsent); }
};

/// A plan that has passed every check. Only `Admission` makes one, and the installer applies nothing else.
class AdmittedPlan {
 public:
  const Plan& plan() const { return plan_; }

 private:
  friend class Admission;
  explicit AdmittedPlan(const Plan& plan) : plan_(plan) {}

  const Plan& plan_;
};

struct Backup {
  Path original;
  Path keptAt;
};

struct Applied {
  std::vector<Backup> backups;
  std::vector<std::string> warnings;
};

}  // namespace skills
