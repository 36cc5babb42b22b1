#include "client/doctor/doctor.hpp"

#include "client/agents/loading.hpp"
#include "client/commands/command.hpp"
#include "client/present/changes.hpp"
#include "client/present/reports.hpp"
#include "client/present/user_session.hpp"
#include "client/reconcile/recall.hpp"
#include "client/reconcile/select/select.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// One transaction for each scope.
ExitCode repair(UserSession& session, Edits edits) {
  std::vector<Error> failures;
  bool needed = false;
  for (const Scope& scope : scopesAround(session.environment)) {
    needed = recallIn(session, scope, {.asksRegistries = true, .mayMove = true}) || needed;
    Workspace workspace(session, scope, Installer::Access::Write);
    const Request request{.summary = "doctor --fix",
                          .selections = selectRepairs(workspace, edits),
                          .edits = edits,
                          .overwrites = true,
                          .frozen = true,
                          .holdsBack = true};
    if (!request.selections.empty()) {
      needed = true;
      const Reconciled result = reconcile(workspace, request);
      presentApplied(session, result);
      append(failures, mapped(result.plan.heldBack, &HeldBackPlugin::reason));
    }
  }
  if (!needed) {
    presentLine(session.terminal, "The records have nothing to restore.");
  }
  return presentFailures(session.terminal, failures);
}

ExitCode runDoctor(UserSession& session, const Arguments& arguments) {
  if (arguments.has("force") && !arguments.has("fix")) {
    throw Error(ExitCode::Usage, "--force only has a meaning with --fix",
                "run `skills doctor --fix --force`");
  }
  const ExitCode repaired = arguments.has("fix")
                                ? repair(session, arguments.has("force") ? Edits::Restore : Edits::Merge)
                                : ExitCode::Success;
  const Diagnosis diagnosis = diagnose(session);
  presentDiagnosis(session, diagnosis);
  return diagnosis.findings().empty() ? repaired : ExitCode::Refused;
}

}  // namespace

Command doctorCommand() {
  return {.name = "doctor",
          .summary = "Check that agents can load what is installed",
          .description =
              "Checks the project and the global scope, whoever installed the skills and MCP servers there. "
              "Findings, such as a dangling link or a skill that an agent drops, give exit code 3. Notices, "
              "such as a local edit or a shadowed name, do not.",
          .options = {flagOption("fix", "Restore what the disk has lost, and get rid of revoked releases"),
                      flagOption("f,force", "With --fix, also restore edited skills, and keep a backup"),
                      yesOption(), dryRunOption(), verboseOption(), offlineOption(), jsonOption()},
          .examples = {{"skills doctor", "Find out why an agent does not see a skill"},
                       {"skills doctor --fix", "Bring back deleted copies and broken links"}},
          .run = runDoctor};
}

}  // namespace skills
