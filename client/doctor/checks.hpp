/// The checks behind `diagnose`, each over one kind of evidence.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/doctor/doctor.hpp"
#include "client/workspace/workspace.hpp"

namespace skills {

/// What the checks of one scope share.
struct ScopeExam {
  Workspace& workspace;
  Diagnosis& diagnosis;
  /// The agents that are detected, or that something is installed for.
  std::vector<std::string> agentsInUse;
  /// Real paths of the skill folders that hold exactly what the records say.
  std::set<Path> intact;
  /// The plugins of the lock that this machine has yet to install.
  std::vector<std::string> awaitingInstall;

  const Environment& environment() const { return workspace.session().environment; }
  /// "`skills VERB`", with -g in the global scope.
  std::string command(const std::string& verb) const;
};

/// Inspects one plugin's places. A clone has no copy of the installed version, so where files differ from the
/// lock's notes, this renders the plugin from its source.
class PlaceInspector {
 public:
  PlaceInspector(Workspace& workspace, const LockedPlugin& plugin) : workspace_(workspace), plugin_(plugin) {}
  /// What today's renderer makes is as good as what a lock notes.
  std::vector<PlaceReport> inspect(const Installation& installation, const Placement& placement);
  /// Null if its source cannot be read, and then `failure` says why.
  const LockedPlugin* rendered();
  const std::string& failure() const { return failure_; }
  bool sawTampering() const { return sawTampering_; }

 private:
  Workspace& workspace_;
  const LockedPlugin& plugin_;
  FileStore fetched_;
  bool hasFetched_ = false;
  bool sawTampering_ = false;
  std::optional<LockedPlugin> rendered_;
  std::string failure_ = "its source no longer holds the installed version";
};

/// What a server or the hooks run, as a file to compare. Empty for null.
FileTree definitionAsFile(const LockedPlugin& plugin, const Part* part);
/// What the scope's policy has against the plugin as it is installed. Throws if that policy cannot be read.
std::optional<Error> findBar(Workspace& workspace, const LockedPlugin& plugin);
/// For an edited place: which files differ, and what else is known of them.
std::string describeEdits(const PlaceReport& place, const Environment& environment);

/// The content of a plain file that holds only a path, as git leaves a link under `core.symlinks=false`.
std::optional<std::string> pathHeldBy(const Path& file);

/// What the records or the lock list, against the disk. Fills in `intact`.
void checkRecord(ScopeExam& exam, const LockedPlugin& plugin);
/// Whether the policy can be read, and what is installed against it.
void checkPolicy(ScopeExam& exam);
/// What of the plugin is withheld, runs without consent, or does not run with it.
void checkParts(ScopeExam& exam, const LockedPlugin& plugin);
bool needsLayoutCheck(const Workspace& workspace, const LockedPlugin& plugin);
/// What a loose plugin would gain if it were added again. It reads the locked release.
void checkLayout(ScopeExam& exam, const LockedPlugin& plugin);
/// Returns whether the release is known to be revoked.
bool checkRevocation(ScopeExam& exam, const LockedPlugin& plugin);
/// Everything in the scope's skills folders, whoever put it there.
void checkFolders(ScopeExam& exam);
/// Every server in the agents' MCP files, whoever put it there.
void checkServers(ScopeExam& exam);
/// What agents make of both scopes together.
void checkLoading(const Environment& environment, const std::vector<std::string>& agentsInUse,
                  Diagnosis& diagnosis);

}  // namespace skills
