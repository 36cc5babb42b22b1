#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/audit/audit.hpp"
#include "client/model/installation.hpp"
#include "client/reconcile/target.hpp"
#include "client/sources/source.hpp"
#include "client/sources/sources.hpp"
#include "client/workspace/session.hpp"
#include "client/workspace/workspace.hpp"

namespace skills {

/// The stages that `reconcile` runs, in their order. Each is in the file or folder of its name.

/// A plugin whose release is to be read.
struct ResolvedPlugin {
  std::string id;
  Selection selection;
  /// Null for the release that is locked.
  const Release* release = nullptr;
  /// Set if resolving had to open it.
  std::optional<Package> package;
  /// Absent where they stay as they are.
  std::optional<std::vector<Dependency>> dependencies;
};

/// Puts what the request keeps in the target, and finds one exact release for each plugin that must be read.
/// The plugins of `heldBack` stay at their versions, and their selections are passed over.
std::vector<ResolvedPlugin> resolve(Session& session, const Path& projectRoot, const Request& request,
                                    const std::set<std::string>& heldBack, Target& target);

/// Reads the resolved releases into the target.
void fetchReleases(Workspace& workspace, std::vector<ResolvedPlugin> plugins, Target& target,
                   FileStore& files);

/// Fetches what a plan lacks from the pinned releases. Wanted files that do not match their digest are an
/// `Unverified` error.
void fetchMissing(Workspace& workspace, const Plan& plan, Target& target, FileStore& files);

/// The release that `plugin` pins, with its patch.
Package openPinned(Session& session, const LockedPlugin& plugin);
/// Stores everything that `plugin` installs, read again from there.
void restorePlugin(Session& session, const LockedPlugin& plugin, FileStore& files);

/// Reads from its release the plugin that the selection and the installed version add up to, and puts it in
/// the target, with its files in `files`.
void readIntoTarget(Workspace& workspace, const ResolvedPlugin& resolved, Target& target, FileStore& files);

/// Notes in `planned` what is new and worth a look in `plugin`, which was just read: access, another history,
/// mends, changes to its text, risks and hidden text.
void review(Workspace& workspace, const LockedPlugin& plugin, FileStore& store, PlannedPlugin& planned);
/// The same for the plugins that arrive as a lock names them. Throws `Unverified` for access that it omits.
void reviewRestores(Workspace& workspace, Plan& plan, const FileStore& store);
/// What the risk scan finds in `plugin` and not in `before`, which may be null.
std::vector<Finding> newRisks(const LockedPlugin& plugin, const LockedPlugin* before,
                              const FileLookup& lookUp);

struct AccessReading {
  PluginAccess access;
  /// False if some of the plugin's files were not at hand.
  bool isComplete = true;
};
AccessReading readAccess(const LockedPlugin& plugin, const FileLookup& lookUp);
/// Throws `Unverified` if the files at hand reach more than the lock says.
void requireAccessAsLocked(const LockedPlugin& plugin, const FileLookup& lookUp);

/// Notes in `planned` the hooks in files that are installed as they are, as a link or an older lock has it.
void noteUnaskedHooks(const LockedPlugin& plugin, const FileStore& store, PlannedPlugin& planned);
/// Gives each plugin that changes the files that its switches and this user's consent now call for.
void fitToChoices(Workspace& workspace, Target& target, FileStore& files);

/// The files and settings entries that each agent gets of the plugins that change, and what becomes of edits.
Wanted layOut(Workspace& workspace, const Target& target, bool force);

/// Compares the target with the disk. Two plugins that want one place are a failure of the newcomer; with
/// `force` the owner gives that part up instead. Other failures and conflicts are noted in the target too.
Plan planTarget(Workspace& workspace, const Request& request, Target& target, const FileStore& files);

/// Settles conflicts as the request says, or by asking. It remembers the answers, since plans are made again.
ConflictRule conflictRuleFor(Session& session, const Request& request);
/// Why a plugin with these conflicts is held back.
HeldBackPlugin heldBackBy(const Workspace& workspace, const std::string& id,
                          std::vector<EditConflict> conflicts);

/// Gives every part one owner. With `force`, each owner stops listing what the newcomer takes, so that no
/// later `install` wants it back. Otherwise the newcomer fails. Returns whether all clashes are settled.
bool settleClashes(Workspace& workspace, const std::vector<Clash>& clashes, bool force, Target& target);

/// The manifest, the lock, the patches and the locks of `npx skills` as they must read once the scope holds
/// the target.
std::vector<DocumentChange> documentsFor(const Workspace& workspace, const Target& target);

/// The checks that stand before every write: policy, revocation, hidden text and the user's consent.
class Admission {
 public:
  Admission(Session& session, const Request& request) : session_(session), request_(request) {}

  /// Approves the servers and hooks that the user names or agrees to, and withholds the others. Consent
  /// lapses when what it was given for changes. Neither a project's files nor `--yes` can give it.
  void settleConsent(const Workspace& workspace, Target& target);
  /// Notes in the target each plugin that may not be written. A registry is asked only about a plugin that
  /// has something to write; one that cannot be asked is a warning, unless policy demands the check.
  void refuse(const Plan& plan, Target& target);

  /// Makes all checks, shows the plan and asks the user. Throws if anything says no. Empty in a dry run.
  std::optional<AdmittedPlan> admit(Plan& plan);

 private:
  bool agreesTo(const Workspace& workspace, const LockedPlugin& plugin, const Part& server, Target& target);
  bool agreesToHooks(const Workspace& workspace, const PlannedPlugin& planned, LockedPlugin& plugin,
                     Target& target);
  bool asks(const std::string& details, const std::string& question);
  void prefetchRegistries(const Plan& plan);
  bool hasRegistry(const LockedPlugin& plugin);
  void check(const PlannedPlugin& planned, std::vector<std::string>& warnings);
  void checkPolicy(const LockedPlugin& plugin);
  void checkAccess(const PlannedPlugin& planned, const LockedPlugin& plugin);
  bool checkWithRegistry(const LockedPlugin& plugin);

  Session& session_;
  const Request& request_;
  /// So that planning again asks neither the user nor a registry again.
  std::map<std::string, bool> answers_;
  std::map<std::string, RevocationStatus> statuses_;
};

}  // namespace skills
