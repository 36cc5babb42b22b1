#include "client/doctor/doctor.hpp"

#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/agents/loading.hpp"
#include "client/doctor/checks.hpp"
#include "client/follow/git_hooks.hpp"
#include "client/reconcile/review/rivals.hpp"
#include "client/workspace/lock/lock.hpp"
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

void checkRivals(ScopeExam& exam) {
  const FileStore nothingFetched;
  Workspace& workspace = exam.workspace;
  for (const Rival& rival :
       findRivals(workspace, mapped(workspace.plugins(), [](const LockedPlugin& each) { return &each; }),
                  workspace.lookUpFiles(nothingFetched))) {
    exam.diagnosis.addFinding({issue::blocked, rival.ours, rival.trouble.what(), rival.trouble.hint()});
  }
}

void checkFollowing(ScopeExam& exam) {
  const auto git = gitFoldersOf(exam.workspace.scope());
  if (git && followedClone(*git, exam.environment()) && !gitCallsUs(*git, exam.environment())) {
    exam.diagnosis.addNotice({issue::notFollowed, git->top,
                              "git runs no hook of `skills follow` in this checkout",
                              "run `skills follow` again"});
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
    workspace.installer().lookAhead();
    const auto loose = filtered(workspace.state().pointers(),
                                [&](const LockedPlugin* each) { return needsLayoutCheck(workspace, *each); });
    if (!loose.empty()) {
      session.sources().expect(Demand::Extent::SomeSkills, loose);
    }
    for (const LockedPlugin& plugin : workspace.plugins()) {
      if (workspace.doesWithout(plugin)) {
        continue;
      }
      checkRecord(exam, plugin);
      checkParts(exam, plugin);
      if (!checkRevocation(exam, workspace.state().installed(plugin)) && contains(loose, &plugin)) {
        checkLayout(exam, plugin);
      }
    }
    if (!exam.awaitingInstall.empty()) {
      diagnosis.addFinding(
          {issue::missing, workspace.files().folder() / lockFileName,
           "the lock lists what is not yet installed here: " + foldedList(exam.awaitingInstall, 10),
           "run " + exam.command("install")});
    }
    checkPolicy(exam);
    checkRivals(exam);
    checkFollowing(exam);
    checkFolders(exam);
    checkServers(exam);
    append(inUse, exam.agentsInUse);
  }
  // With no sign of any agent, the skills are judged for the two that most people have.
  checkLoading(session.environment, inUse.empty() ? std::vector<std::string>{"claude-code", "codex"} : inUse,
               diagnosis);
  return diagnosis;
}

}  // namespace skills
