#include <fmt/format.h>

#include <array>

#include "client/present/changes.hpp"
#include "client/present/reports.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

StyledText verdict(const Freshness& freshness) {
  const std::string_view word = describe(freshness.status);
  if (freshness.status == Freshness::Status::Current) {
    return styled(Style::Good, word);
  }
  if (freshness.status == Freshness::Status::Outdated && freshness.locked) {
    return styled(Style::Warning, word) + ", its files are behind the lock";
  }
  if (freshness.status == Freshness::Status::Outdated) {
    return styled(Style::Warning, word) +
           (freshness.wanted == freshness.latest ? "" : ", past its range: use --latest");
  }
  return styled(Style::Bad, word) +
         (freshness.status == Freshness::Status::Revoked ? ": " + freshness.reason : "");
}

void printPatch(Terminal& terminal, const std::string& patch) {
  if (!terminal.columns()) {
    terminal.raw(patch);
    return;
  }
  for (const std::string_view line : splitLines(patch)) {
    const Style style = line.starts_with("+++") || line.starts_with("---") ? Style::Strong
                        : line.starts_with('+')                            ? Style::Good
                        : line.starts_with('-')                            ? Style::Bad
                        : line.starts_with("@@")                           ? Style::Accent
                                                                           : Style::Plain;
    terminal.print(styled(style, line));
  }
}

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

void printIssues(UserSession& session, const std::vector<HealthIssue>& issues, Style style) {
  for (const HealthIssue& issue : issues) {
    session.terminal.print(styled(style, issue.kind) + "  " +
                           styled(Style::Strong, printableLine(session.environment.display(issue.path))));
    session.terminal.print("  " + printableLine(issue.message));
    if (!issue.hint.empty()) {
      session.terminal.print(styled(Style::Faint, "  hint: " + printableLine(issue.hint)));
    }
  }
}

}  // namespace

ExitCode presentFreshness(Terminal& terminal, const std::vector<Freshness>& report,
                          std::vector<Error> failures) {
  Json rows = Json::array();
  Table table{.headings = {"Plugin", "Installed", "Latest", "Status"}};
  for (const Freshness& each : report) {
    rows.push_back({{"plugin", each.name},
                    {"current", textOrNull(each.installed)},
                    {"latest", textOrNull(each.latest)},
                    {"status", describe(each.status)},
                    {"wanted", textOrNull(each.wanted)},
                    {"source", each.id},
                    {"scope", each.scope},
                    {"reason", textOrNull(each.reason)}});
    table.rows.push_back({each.id, each.installed, each.latest, verdict(each)});
    if (each.status == Freshness::Status::Unknown) {
      failures.emplace_back(ExitCode::Failed, fmt::format("cannot check {}: {}", each.id, each.reason),
                            "try again when its source can be reached");
    }
  }
  if (terminal.wantsJson()) {
    terminal.json(rows);
  } else if (!table.rows.empty()) {
    terminal.print(table);
  } else if (failures.empty()) {
    terminal.print("Nothing is installed.");
  }
  return presentFailures(terminal, failures);
}

void presentDifferences(Terminal& terminal, const std::vector<PartDifference>& differences,
                        std::string_view ifNone) {
  constexpr std::array changes{"added", "changed", "removed"};
  Json rows = Json::array();
  for (const PartDifference& difference : differences) {
    const std::string patch = unifiedDiff(difference.before, difference.after, difference.label);
    if (!terminal.wantsJson()) {
      printPatch(terminal, patch);
      continue;
    }
    Json files = Json::array();
    for (const FileDifference& file : compareTrees(difference.before, difference.after)) {
      files.push_back({{"path", file.path}, {"change", changes.at(static_cast<std::size_t>(file.kind))}});
    }
    rows.push_back({{"source", difference.plugin},
                    {"skill", difference.label},
                    {"files", std::move(files)},
                    {"patch", patch}});
  }
  if (terminal.wantsJson()) {
    terminal.json(rows);
  } else if (differences.empty()) {
    terminal.note(ifNone);
  }
}

ExitCode presentVerification(Terminal& terminal, const Workspace& workspace,
                             const Verification& verification) {
  const auto& [skills, mismatches] = verification;
  Json rows = Json::array();
  for (const auto& [plugin, path, message] : mismatches) {
    rows.push_back({{"source", plugin}, {"path", path.string()}, {"message", message}});
    terminal.print(path.empty() ? message : workspace.session().environment.display(path) + " " + message);
  }
  terminal.jsonIfWanted({{"skills", skills}, {"mismatches", std::move(rows)}});
  const bool inProject = workspace.scope().isProject();
  const char* reference = inProject ? "the lock" : "the records";
  if (mismatches.empty()) {
    terminal.print(fmt::format("Checked {}: all as in {}.", countOf(skills, "skill"), reference));
    return ExitCode::Success;
  }
  return presentFailures(
      terminal,
      {{ExitCode::Refused, fmt::format("{} from {}", countOf(mismatches.size(), "difference"), reference),
        fmt::format("`skills diff{}` shows edits; {}", scopeFlag(workspace),
                    inProject ? "`skills install` restores the lock's files, and backs up what it displaces"
                              : "`skills doctor --fix` restores what is missing")}});
}

void presentDiagnosis(UserSession& session, const Diagnosis& diagnosis) {
  if (session.terminal.wantsJson()) {
    session.terminal.json(
        {{"findings", toJson(diagnosis.findings())}, {"notices", toJson(diagnosis.notices())}});
    return;
  }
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

}  // namespace skills
