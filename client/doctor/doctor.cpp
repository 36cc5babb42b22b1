#include "client/doctor/doctor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/agents/read_folders.hpp"
#include "client/doctor/checks.hpp"
#include "client/operations/commit.hpp"
#include "client/operations/naming.hpp"
#include "client/operations/reading.hpp"
#include "client/operations/restore_checks.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

std::vector<std::string> agentsInUse(const Workspace& workspace) {
  std::vector<std::string> agents = detectedAgents(workspace.scope(), workspace.session().environment);
  for (const Family& family : workspace.families()) {
    if (family.keeper == Family::Keeper::OtherTool) {
      continue;  // Its agents are all that could read its folders, not those that someone chose.
    }
    for (const FamilySkill& skill : family.skills) {
      append(agents, skill.agents);
    }
    for (const FamilyServer& server : family.servers) {
      append(agents, server.agents);
    }
  }
  sortAgents(agents);
  return agents;
}

/// Whether the records have something to put back for this family.
bool needsRepair(Workspace& workspace, const Family& family, bool replaceEdits) {
  Diagnosis found;
  ScopeExam exam{workspace, found};
  checkRecord(exam, family);
  const auto restorable = [](const HealthIssue& each) { return each.kind != issue::unreadable; };
  return std::ranges::all_of(found.findings(), restorable) &&
         (!found.findings().empty() || (replaceEdits && !found.notices().empty()));
}

bool isRevoked(Session& session, const Family& family) {
  return family.source.kind == Source::Kind::Marketplace &&
         session.sources().revocation(family.source, family.pin).reason.has_value();
}

/// A copy without its SKILL.md counts as edited, but is of no use as it is. It makes way, to a backup.
void replaceGuttedSkills(Change& change, const Family& family) {
  for (const FamilySkill& skill : family.skills) {
    if (!skill.digest || std::ranges::none_of(change.workspace.inspect(family, skill), lostItsSkillFile)) {
      continue;
    }
    if (auto files = change.workspace.installer().keptFiles(*skill.digest)) {
      change.files.emplace(*skill.digest, std::move(*files));
    } else {
      change.files.merge(readPinnedFiles(change.workspace.session(), family));
    }
    change.edits = Request::Edits::Replace;
    change.askedFor.insert(skill.folder);
  }
}

bool repairScope(Session& session, const Scope& scope, bool replaceEdits) {
  Workspace workspace(session, scope, Installer::Access::Write);
  Change change(workspace, "doctor --fix", replaceEdits ? Request::Edits::Restore : Request::Edits::Keep);
  change.frozen = true;
  for (const Family& family : workspace.families()) {
    if (family.keeper == Family::Keeper::OtherTool || !needsRepair(workspace, family, replaceEdits) ||
        isRevoked(session, family)) {
      continue;
    }
    change.put(family);
    if (!replaceEdits) {
      replaceGuttedSkills(change, family);
    }
  }
  if (change.wanted().empty()) {
    return false;
  }
  Proposal proposal = propose(change, true);
  checkRestores(change, proposal);
  requireNoneHeldBack(change, carryOut(change, std::move(proposal)));
  return true;
}

}  // namespace

std::string ScopeExam::command(const std::string& verb) const {
  return fmt::format("`skills {}{}`", verb, scopeFlag(workspace));
}

Diagnosis diagnose(Session& session) {
  Diagnosis diagnosis;
  std::vector<std::string> inUse;
  for (const Scope& scope : scopesAround(session.environment)) {
    Workspace workspace(session, scope, Installer::Access::Read);
    ScopeExam exam{workspace, diagnosis, agentsInUse(workspace)};
    for (const Family& family : workspace.families()) {
      checkRecord(exam, family);
      checkRevocation(exam, family);
    }
    checkFolders(exam);
    checkServers(exam);
    append(inUse, exam.agentsInUse);
  }
  checkLoading(session.environment, inUse, diagnosis);
  return diagnosis;
}

bool repair(Session& session, bool replaceEdits) {
  bool repaired = false;
  for (const Scope& scope : scopesAround(session.environment)) {
    repaired = repairScope(session, scope, replaceEdits) || repaired;
  }
  return repaired;
}

}  // namespace skills
