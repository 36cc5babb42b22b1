#include <fmt/format.h>

#include <array>

#include "client/present/changes.hpp"
#include "client/present/reports.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

StyledText verdict(const Freshness& freshness) {
  const std::string_view word = describe(freshness.status);
  if (freshness.status == Freshness::Status::Current) {
    return styled(Style::Good, word) + (freshness.reason.empty() ? "" : ", " + freshness.reason);
  }
  if (freshness.status == Freshness::Status::Outdated && freshness.locked) {
    return styled(Style::Warning, word) + ", its files are behind the lock";
  }
  if (freshness.status == Freshness::Status::Outdated && !freshness.reason.empty()) {
    return styled(Style::Warning, word) + ", " + freshness.reason;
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
    if (!each.project.empty()) {
      rows.back()["project"] = each.project;
    }
    table.rows.push_back({each.project.empty() ? each.id : each.project + ": " + each.id, each.installed,
                          each.latest, verdict(each)});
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

Json differencesToJson(const std::vector<PartDifference>& differences) {
  constexpr std::array changes{"added", "changed", "removed"};
  Json rows = Json::array();
  for (const PartDifference& difference : differences) {
    Json files = Json::array();
    for (const FileDifference& file : compareTrees(difference.before, difference.after)) {
      files.push_back({{"path", file.path}, {"change", changes.at(static_cast<std::size_t>(file.kind))}});
    }
    rows.push_back({{"source", difference.plugin},
                    {"skill", difference.label},
                    {"files", std::move(files)},
                    {"patch", unifiedDiff(difference.before, difference.after, difference.label)}});
  }
  return rows;
}

void presentDifferences(Terminal& terminal, const std::vector<PartDifference>& differences,
                        std::string_view ifNone) {
  if (terminal.wantsJson()) {
    terminal.json(differencesToJson(differences));
    return;
  }
  for (const PartDifference& difference : differences) {
    printPatch(terminal, unifiedDiff(difference.before, difference.after, difference.label));
  }
  if (differences.empty()) {
    terminal.note(ifNone);
  }
}

ExitCode presentVerification(UserSession& session, const Scope& scope, const Verification& verification,
                             std::vector<Error> failures) {
  Terminal& terminal = session.terminal;
  const auto& [skills, mismatches, notes] = verification;
  Json rows = Json::array();
  for (const Mismatch& each : mismatches) {
    rows.push_back({{"source", each.plugin}, {"path", each.path.string()}, {"message", each.message}});
    terminal.print(each.path.empty() ? each.message
                                     : session.environment.display(each.path) + " " + each.message);
  }
  for (const std::string& note : notes) {
    terminal.note(note);
  }
  terminal.jsonIfWanted({{"skills", skills}, {"mismatches", std::move(rows)}});
  const char* reference = scope.isProject() ? "the lock" : "the records";
  const std::string flag = scope.isProject()  ? ""
                           : scope.isGlobal() ? " -g"
                                              : " --dir " + shellQuote(scope.root.string());
  std::vector<std::string> steps;
  for (const Mismatch& each : mismatches) {
    if (!each.hint.empty()) {
      addOnce(steps, each.hint);
    }
  }
  if (std::ranges::any_of(mismatches,
                          [](const Mismatch& each) { return !each.isAddition && each.hint.empty(); })) {
    steps.push_back(fmt::format(
        "`skills diff{}` shows edits; {}", flag,
        scope.isProject() ? "`skills install` restores the lock's files, and backs up what it displaces"
                          : "`skills doctor --fix` restores what is missing"));
  }
  if (std::ranges::any_of(mismatches, &Mismatch::isAddition)) {
    steps.emplace_back("an added file stays until you delete it, and `skills patch NAME FILE` shares it");
  }
  if (!mismatches.empty()) {
    failures.insert(
        failures.begin(),
        {ExitCode::Refused, fmt::format("{} from {}", countOf(mismatches.size(), "difference"), reference),
         join(steps, "; ")});
  } else if (failures.empty()) {
    terminal.print(fmt::format("Checked {}: all as in {}.", countOf(skills, "skill"), reference));
  }
  return presentFailures(terminal, failures);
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
