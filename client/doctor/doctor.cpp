#include "client/doctor/doctor.hpp"

#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/agents/loading.hpp"
#include "client/doctor/checks.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::vector<std::string> agentsInUse(const Workspace& workspace) {
  std::vector<std::string> agents = detectedAgents(workspace.scope(), workspace.session().environment);
  for (const LockedPlugin& plugin : workspace.plugins()) {
    if (plugin.owner == Owner::OtherTool) {
      continue;  // Its agents are all that could read its folders, not those that someone chose.
    }
    for (const Part& part : plugin.parts) {
      append(agents, part.agents);
    }
  }
  sortAgents(agents);
  return agents;
}

void compareWithDisk(Workspace& workspace, const LockedPlugin& plugin, std::vector<Mismatch>& mismatches) {
  const Installation installation = workspace.layOut(plugin);
  for (const Placement& placement : installation.placements) {
    for (const PlaceReport& place : workspace.installer().inspect(installation, placement)) {
      if (place.state != PlaceReport::State::Intact && place.state != PlaceReport::State::Source) {
        const std::string details = place.problem + join(mapped(place.changes, &FileDifference::path), ", ");
        mismatches.push_back(
            {plugin.id, place.path,
             fmt::format("is {}{}{}", describe(place.state), details.empty() ? "" : ": ", details)});
      }
    }
  }
  for (const Setting& setting : installation.settings) {
    if (!workspace.holds(setting)) {
      mismatches.push_back({plugin.id, setting.file, "does not hold the recorded " + setting.label});
    }
  }
}

}  // namespace

void Diagnosis::addFinding(HealthIssue issue) {
  if (isNew(issue)) {
    findings_.push_back(std::move(issue));
  }
}

void Diagnosis::addNotice(HealthIssue issue) {
  if (isNew(issue)) {
    notices_.push_back(std::move(issue));
  }
}

bool Diagnosis::isNew(const HealthIssue& issue) {
  // The records and the walk over the folders both come upon these, each in its own words.
  const bool oncePerPath = issue.kind == issue::danglingLink || issue.kind == issue::linkTurnedText;
  return seen_.emplace(issue.kind, issue.path.string(), oncePerPath ? "" : issue.message).second;
}

std::string ScopeExam::command(const std::string& verb) const {
  return fmt::format("`skills {}{}`", verb, scopeFlag(workspace));
}

Diagnosis diagnose(Session& session) {
  Diagnosis diagnosis;
  std::vector<std::string> inUse;
  for (const Scope& scope : scopesAround(session.environment)) {
    Workspace workspace(session, scope, Installer::Access::Read);
    ScopeExam exam{workspace, diagnosis, agentsInUse(workspace)};
    for (const LockedPlugin& plugin : workspace.plugins()) {
      checkRecord(exam, plugin);
      checkParts(exam, plugin);
      if (!checkRevocation(exam, workspace.state().installed(plugin))) {
        checkLayout(exam, plugin);
      }
    }
    checkFolders(exam);
    checkServers(exam);
    append(inUse, exam.agentsInUse);
  }
  checkLoading(session.environment, inUse, diagnosis);
  return diagnosis;
}

Verification verify(Workspace& workspace) {
  Verification result;
  for (const LockedPlugin& plugin : workspace.plugins()) {
    if (plugin.owner == Owner::Us) {
      compareWithDisk(workspace, plugin, result.mismatches);
      result.skills += plugin.skills().size();
    }
  }
  for (const LockedPlugin& plugin : workspace.state().leftovers) {
    result.mismatches.push_back(
        {plugin.id, {}, plugin.id + " is still installed, but no longer in skills.lock"});
  }
  for (std::string& disagreement : findDisagreements(workspace)) {
    result.mismatches.push_back({.message = std::move(disagreement)});
  }
  return result;
}

}  // namespace skills
