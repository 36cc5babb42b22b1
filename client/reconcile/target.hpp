#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "client/model/plan.hpp"
#include "client/model/selection.hpp"
#include "client/parts/published.hpp"
#include "client/workspace/workspace.hpp"

namespace skills {

/// What a command wants of one scope. Plugins that it does not select move only where a range forces them to.
struct Request {
  /// For the history, such as "add pdf".
  std::string summary;
  std::vector<Selection> selections;
  /// `Keep` also leaves every version as it is.
  Edits edits = Edits::Keep;
  /// Absent leaves each conflict to the user, if the session may ask.
  std::optional<OnConflict> onConflict;
  /// Overwrites what is in the way, takes a name from its owner, and accepts hidden text.
  bool force = false;
  /// Only the first of those.
  bool overwrites = false;
  /// Leaves the manifest and the locks as they are.
  bool frozen = false;
  /// A plugin that cannot move stays as it is, and the others move. Otherwise it fails the command.
  bool holdsBack = false;
  /// A plugin that would reach more than it does cannot move.
  bool refusesNewAccess = false;
  /// Removes the plugins that the lock no longer lists.
  bool dropsLeftovers = false;
  /// With `holdsBack`: a plugin that fails verification does not stop the others either.
  bool keepsGoing = false;
  /// These two change no file that git tracks.
  bool isPersonal = false;
  bool isUnattended = false;  ///< Nor does it set anything of the user's aside.
  /// The profiles in which `add` lists what it is asked for.
  std::vector<std::string> profiles;
  Agreement agreement;
  /// Set for a move from Claude Code's own plugins: the user's settings that come along.
  std::optional<std::vector<Setting>> movedSettings;

  std::vector<std::string> warnings;
  /// The ids of revoked plugins whose files go, whatever needs them. Only with `frozen`.
  std::vector<std::string> recalled;
};

/// The plugins that a scope is to have: its state, with the changes that the stages have made so far.
class Target {
 public:
  Target(const State& state, Edits edits) : state_(state), edits_(edits) {}

  /// In order of id. `put` and `drop` end the life of a pointer to that plugin.
  std::vector<const LockedPlugin*> plugins() const;
  const LockedPlugin* find(std::string_view id) const;

  /// Wants exactly this of the plugin. It needs no files: they are found or fetched by digest.
  PlannedPlugin& put(LockedPlugin plugin);
  void drop(const std::string& id);
  /// By id. Those that go have no `after`.
  std::map<std::string, PlannedPlugin, std::less<>> changes;

  /// Runs one plugin's share of a stage, and notes an error as that plugin's failure. Signs of tampering stop
  /// the whole command.
  void attempt(const std::string& id, const std::function<void()>& work);
  std::vector<HeldBackPlugin> failures;
  bool outlastsTampering = false;

  /// The ids of the plugins that the request is about, in its order.
  std::vector<std::string> selected;
  std::vector<std::string> warnings;
  ConflictRule onConflict;

  /// By id: what the plugins were rendered from in this run, and why the sources of others could not be read.
  std::map<std::string, std::shared_ptr<const PluginFiles>> published;
  std::map<std::string, Error> unread;
  /// The ids of those whose outputs no longer fit, since they lost a part to another plugin.
  std::set<std::string> stale;
  /// The workspace's, and what the user has agreed to since.
  Consent& consentIn(Workspace& workspace);
  /// The ids of the plugins to which the user said yes in this run.
  std::set<std::string> agreedAnew;
  /// From the id of each plugin whose source has renamed or moved it to its new one. The stages go on knowing
  /// it by the old id, and only what is written has the new.
  std::map<std::string, std::string> newIds;
  LockedPlugin asWritten(LockedPlugin plugin) const;
  /// All of them so. `storage` holds those that differ.
  std::vector<const LockedPlugin*> pluginsAsWritten(std::list<LockedPlugin>& storage) const;

 private:
  PlannedPlugin& change(const std::string& id);

  std::optional<Consent> consent_;
  const State& state_;
  Edits edits_;
};

/// Those of `plugins` that need the plugin `id` directly.
std::vector<const LockedPlugin*> dependantsOf(const std::vector<const LockedPlugin*>& plugins,
                                              const std::string& id);
std::vector<std::string> agentsOfDependants(const Target& target, const std::string& id);

/// Drops each dependency that nothing asked for still leads to, and gives the others their dependants'
/// agents. Returns the ids of those that gained one.
std::vector<std::string> followDependants(Target& target);

/// Installs all of the plugin for `added` too, and no longer for `removed`. What is left with no agent
/// goes.
void changeAgents(LockedPlugin& plugin, const std::vector<std::string>& added,
                  const std::vector<std::string>& removed);
/// Makes `agents` the plugin's, by way of `changeAgents`.
void setAgents(LockedPlugin& plugin, const std::vector<std::string>& agents);

}  // namespace skills
