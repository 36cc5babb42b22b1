#include "client/doctor/doctor.hpp"

#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Json toJson(const std::vector<HealthIssue>& issues) {
  Json rows = Json::array();
  for (const HealthIssue& issue : issues) {
    rows.push_back({{"kind", issue.kind},
                    {"path", issue.path.string()},
                    {"message", issue.message},
                    {"hint", issue.hint}});
  }
  return rows;
}

void printIssues(Session& session, const std::vector<HealthIssue>& issues, Style style) {
  for (const HealthIssue& issue : issues) {
    session.terminal.print(styled(style, issue.kind) + "  " +
                           styled(Style::Strong, printableLine(session.environment.display(issue.path))));
    session.terminal.print("  " + printableLine(issue.message));
    if (!issue.hint.empty()) {
      session.terminal.print(styled(Style::Faint, "  hint: " + printableLine(issue.hint)));
    }
  }
}

void printDiagnosis(Session& session, const Diagnosis& diagnosis) {
  printIssues(session, diagnosis.findings(), Style::Bad);
  printIssues(session, diagnosis.notices(), Style::Warning);
  const std::string notices =
      diagnosis.notices().empty() ? "" : ", " + countOf(diagnosis.notices().size(), "notice");
  const bool healthy = diagnosis.findings().empty();
  session.terminal.print(
      styled(healthy ? Style::Good : Style::Bad,
             fmt::format("{}{}.", healthy ? "No findings" : countOf(diagnosis.findings().size(), "finding"),
                         notices)));
}

ExitCode runDoctor(Session& session, const Arguments& arguments) {
  if (arguments.has("force") && !arguments.has("fix")) {
    throw Error(ExitCode::Usage, "--force only has a meaning with --fix",
                "run `skills doctor --fix --force`");
  }
  if (arguments.has("fix") && !repair(session, arguments.has("force"))) {
    session.terminal.print("The records have nothing to restore.");
  }
  const Diagnosis diagnosis = diagnose(session);
  if (session.json) {
    session.terminal.json(
        {{"findings", toJson(diagnosis.findings())}, {"notices", toJson(diagnosis.notices())}});
  } else {
    printDiagnosis(session, diagnosis);
  }
  return diagnosis.findings().empty() ? ExitCode::Success : ExitCode::Refused;
}

}  // namespace

Command doctorCommand() {
  return {
      .spec = {.name = "doctor",
               .summary = "Check that agents can load what is installed",
               .description =
                   "Checks the project and the global scope, whoever installed the skills and MCP servers "
                   "there. Findings, such as a dangling link or a skill that an agent drops, give exit "
                   "code 3. Notices, such as a local edit or a shadowed name, do not.",
               .options = {flagOption("fix", "Restore what the records list and the disk has lost"),
                           flagOption("f,force", "With --fix, also restore edited skills, and keep a backup"),
                           yesOption(), dryRunOption(), offlineOption(), jsonOption()},
               .examples = {{"skills doctor", "Find out why an agent does not see a skill"},
                            {"skills doctor --fix", "Bring back deleted copies and broken links"}}},
      .run = runDoctor,
  };
}

}  // namespace skills
