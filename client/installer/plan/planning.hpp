#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/installer/plan/place_scan.hpp"
#include "client/installer/plan/survey.hpp"
#include "client/installer/scope_context.hpp"
#include "client/model/installation.hpp"
#include "client/model/plan.hpp"

namespace skills {

struct SettingsPlanning;

/// A plan in the making.
struct Planning {
  const ScopeContext& context;
  Survey& survey;
  const FileStore& files;
  Plan& plan;
  const ConflictRule& onConflict;
  /// By real path: what stands at the present places of the plugins that change.
  std::map<std::string, PlaceFinding> held;
  /// The real paths that any plugin occupies afterwards.
  std::set<std::string> wanted;
  /// By key: the present placements of the plugin that is being planned.
  std::map<std::string, const Located*> present;
  /// What `planSettings` keeps from one call to the next.
  std::shared_ptr<SettingsPlanning> settings;

  /// Null if the place is not one of those.
  const PlaceFinding* heldAt(const Place& place) const {
    const auto found = held.find(place.real.string());
    return found == held.end() ? nullptr : &found->second;
  }
};

/// Compares what is wanted with the records and the disk.
Plan planChange(ScopeContext& context, Survey& survey, const Wanted& wanted, const FileStore& files);

/// Adds the steps that take a placement from `before` to `after`. One of the two may be null.
PlannedPart planPart(Planning& planning, PlannedPlugin& plugin, const Located* before, const Located* after);

/// Adds the steps that take a plugin's settings from `before` to `after`.
std::vector<PlannedPart> planSettings(Planning& planning, PlannedPlugin& plugin,
                                      const std::vector<Setting>& before, const std::vector<Setting>& after);

/// Decides what an item's copies should hold: the wanted version, with the user's edits where they stay.
/// It reads files only when they are asked for.
class PartContent {
 public:
  /// Whether files that are not at hand are listed as missing, to be fetched.
  enum class Reach { Local, Anywhere };

  /// Adds any conflicts to `plugin`. `findings` are the places of `before`.
  PartContent(Planning& planning, PlannedPlugin& plugin, const Located* before, const Located& after,
              std::vector<const PlaceFinding*> findings);

  /// Whether edited copies stay as they are.
  bool leavesEdits() const { return leavesEdits_; }
  /// Whether the content holds the edits of this copy.
  bool carriesEditsOf(const PlaceFinding& finding) const;
  bool isMerged() const { return merged_; }
  /// Whether a real copy already is what it should be.
  bool matches(const PlaceScan& scan) const;

  /// Null if they cannot be had.
  std::shared_ptr<const FileTree> files(Reach reach);
  /// The version that the files stem from, which a later merge starts with.
  std::optional<Digest> baseVersion() const;
  const std::map<std::string, Path>& carried() const { return carried_; }
  /// Those of a copy that is taken as it is, because no version is at hand to tell its private edits by.
  PrivateModes modes();
  /// Has the transaction pack the unedited version, if that is at hand and not packed yet.
  void keepVersion();

 private:
  std::shared_ptr<const FileTree> findVersion(const Digest& version, Reach reach);
  void takeOwnEdits(const Located& before);
  void takeMovedEdits(const MovedFiles& moved);
  void mergeEdits(const std::vector<const PlaceFinding*>& edited);
  /// Returns false, with a conflict, if a version is missing.
  bool mergeEditsOf(const PlaceFinding& finding, bool isFolder, const MovedFiles& moved);
  void carryOtherEntries(const PlaceFinding& finding);

  Planning& planning_;
  PlannedPlugin& plugin_;
  const Located& item_;
  std::vector<const PlaceFinding*> findings_;
  std::vector<const PlaceFinding*> carriedFrom_;
  bool leavesEdits_ = false;
  bool merged_ = false;
  std::optional<Digest> digest_;
  std::shared_ptr<const FileTree> files_;
  std::map<std::string, Path> carried_;
  std::map<Digest, std::shared_ptr<const FileTree>> versions_;
};

/// On whose behalf a place is written or cleared.
struct Displacer {
  Planning& planning;
  Edits edits;
  /// Both null for an item that is dropped.
  const Located* item;
  const PartContent* content;
  /// The copy goes on elsewhere with all of its edits.
  bool isMove = false;
};

/// Adds a step at `place`, having decided whether what stands there is the user's work, and whether it takes
/// their consent to displace it.
void addDisplacingStep(const Displacer& displacer, const Place& place, Step step);

/// The next two hand what belongs to one copy alone to the step that writes the copy's successor, which is at
/// the same path unless `plan.moves` says otherwise. What finds no place goes to a backup.

/// Merges the private edits of the copy at `place` into its successor, if a step displaces the copy. Returns
/// the conflicts and the marked files.
TreeMerge keepPrivateEdits(Survey& survey, Plan& plan, const Place& place, const PlaceScan& copy,
                           const PrivateEdits& edits, const ConflictRule& rule);
/// For every copy that a step displaces: its local files, and the modes of what is private.
void keepLocalFiles(Survey& survey, Plan& plan);

/// The paths and settings keys that two plugins of `wanted` claim, where one of them is among `requested`.
/// Adds the real path of every place to `places`.
std::vector<Clash> findClashes(const ScopeContext& context, const Records& wanted,
                               const std::set<std::string>& requested, std::set<std::string>& places);

/// Two scopes can resolve to one folder or file. Takes from the plan each removal of what another scope
/// records. Throws `Refused` if it would overwrite such a place, unless it is forced.
void spareOtherScopes(const ScopeContext& context, Plan& plan);

/// Reverses the steps of the last transaction that is neither an undo nor undone.
Plan planLastUndo(ScopeContext& context);

/// Lists each of `plugins` in the plan of an undo, with those of its parts that the steps write.
void attributeSteps(const ScopeContext& context, const std::vector<Installation>& plugins, Plan& plan);

}  // namespace skills
