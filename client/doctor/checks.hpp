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
  std::set<fs::path> intact;

  const Environment& environment() const { return workspace.session().environment; }
  /// "`skills VERB`", with -g in the global scope.
  std::string command(const std::string& verb) const;
};

/// The content of a plain file that holds only a path, as git leaves a link under `core.symlinks=false`.
std::optional<std::string> pathHeldBy(const fs::path& file);

/// What the records or the lock list, against the disk. Fills in `intact`.
void checkRecord(ScopeExam& exam, const LockedPlugin& plugin);
/// What of the plugin is withheld, or runs without consent.
void checkParts(ScopeExam& exam, const LockedPlugin& plugin);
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
