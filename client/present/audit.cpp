#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "client/present/reports.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/platform.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Editors and code hosts need a line, so a finding about a whole file points at its first.
std::size_t shownLine(const Finding& finding) {
  return std::max<std::size_t>(finding.line, 1);
}

Json textObject(std::string_view text) {
  return {{"text", text}};
}

std::string addressOf(const Path& file, const Path& workingFolder) {
  const bool isBelow = isWithin(file, workingFolder);
  const Path path = isBelow ? file.relativeTo(workingFolder) : file;
  const std::string encoded = replaceAll(percentEncode(path.string()), "%2F", "/");
  return isBelow ? encoded : fileUrlOf(platform.hasWindowsPaths ? replaceAll(encoded, "%3A", ":") : encoded);
}

Json sarifResult(const Finding& finding, const std::string& address) {
  constexpr std::array<std::string_view, 4> levels{"error", "warning", "note", "none"};
  Json location;
  location["physicalLocation"] = {{"artifactLocation", {{"uri", address}}},
                                  {"region", {{"startLine", shownLine(finding)}}}};
  // "open" is SARIF's word for a check that could not tell.
  return {{"ruleId", finding.id},
          {"kind", finding.level == FindingLevel::Skip ? "open" : "fail"},
          {"level", levels.at(static_cast<std::size_t>(finding.level))},
          {"message", textObject(finding.message)},
          {"locations", Json::array({location})}};
}

void printFindings(Terminal& terminal, const Environment& environment, const SkillAudit& audit) {
  constexpr std::array styles{Style::Bad, Style::Warning, Style::Faint, Style::Accent};
  terminal.print(styled(Style::Strong, audit.skill) + "  " +
                 styled(Style::Faint, printableLine(environment.display(audit.folder))));
  for (const Finding& finding : audit.findings) {
    const Style style = styles.at(static_cast<std::size_t>(finding.level));
    const std::string line = finding.line == 0 ? "" : fmt::format(":{}", finding.line);
    const std::string place = finding.file == "." ? "" : finding.file + line + ": ";
    terminal.print(styled(style, fmt::format("  {:7} {}", levelName(finding.level), finding.id)) +
                   fmt::format("  {}{}", place, finding.message));
  }
  terminal.print();
}

/// A marketplace of many plugins would bury its findings under these.
void printShares(Terminal& terminal, const std::vector<SkillAudit>& audits, bool verbose) {
  constexpr std::size_t mostShown = 3;
  const auto plugins = filtered(audits, [](const SkillAudit& audit) { return !audit.shares.empty(); });
  if (plugins.size() > mostShown && !verbose) {
    terminal.print("--verbose also shows what each agent gets of each plugin.");
    return;
  }
  for (const SkillAudit& plugin : plugins) {
    terminal.print(styled(Style::Strong, plugin.skill) + ", added whole to a project:");
    for (const std::string& share : plugin.shares) {
      terminal.print("  " + printableLine(share));
    }
    terminal.print();
  }
}

void printWhatIsLeftOut(Terminal& terminal, const std::vector<SkillAudit>& audits,
                        const AuditOptions& options, std::size_t hiddenInfos) {
  std::set<std::string> ignored;
  for (const SkillAudit& audit : audits) {
    ignored.insert(audit.ignored.begin(), audit.ignored.end());
  }
  if (hiddenInfos > 0) {
    terminal.print(fmt::format("--verbose also lists {}.", countOf(hiddenInfos, "info")));
  }
  if (!ignored.empty()) {
    terminal.print(fmt::format("Turned off: {}.", join({ignored.begin(), ignored.end()}, ", ")));
  }
  const auto validated = filtered(mapped(audits, &SkillAudit::passedValidator),
                                  [](const std::string& name) { return !name.empty(); });
  if (!options.external) {
    terminal.print("The specification's validator did not run; --external runs it.");
  } else if (!validated.empty()) {
    terminal.print(
        fmt::format("`{} validate` passed {}.", validated.front(), countOf(validated.size(), "skill")));
  }
}

}  // namespace

void presentAudit(Terminal& terminal, const Environment& environment, const std::vector<SkillAudit>& audits,
                  const AuditOptions& options, bool verbose, bool passed) {
  std::vector<SkillAudit> shown = audits;
  for (SkillAudit& audit : shown) {
    std::erase_if(audit.findings, [&](const Finding& finding) {
      return finding.level == FindingLevel::Info && !verbose && !(options.listClaims && finding.id == "D1");
    });
    std::ranges::stable_sort(audit.findings, {}, &Finding::level);
  }
  std::erase_if(shown, [](const SkillAudit& audit) { return audit.findings.empty(); });
  std::ranges::stable_sort(shown, {}, [](const SkillAudit& audit) { return audit.findings.front().level; });
  const auto isOwn = [](const SkillAudit& audit) { return audit.installedFrom.empty(); };
  const auto firstInstalled = std::stable_partition(shown.begin(), shown.end(), isOwn);
  for (auto audit = shown.begin(); audit != shown.end(); ++audit) {
    if (audit == firstInstalled) {
      terminal.print(styled(Style::Accent, "Installed from elsewhere:"));
    }
    printFindings(terminal, environment, *audit);
  }
  printShares(terminal, audits, verbose);
  printWhatIsLeftOut(terminal, audits, options,
                     countFindings(audits, FindingLevel::Info) - countFindings(shown, FindingLevel::Info));
  const auto plugins = static_cast<std::size_t>(std::ranges::count_if(audits, &SkillAudit::isPlugin));
  const auto installed = static_cast<std::size_t>(std::ranges::count_if(
      audits, [&](const SkillAudit& audit) { return !audit.isPlugin && !isOwn(audit); }));
  const std::string subjects =
      countOf(audits.size() - plugins, "skill") +
      (installed == 0
           ? ""
           : fmt::format(" ({} of your own, {} installed)", audits.size() - plugins - installed, installed)) +
      (plugins == 0 ? "" : " and " + countOf(plugins, "plugin"));
  terminal.print((passed ? styled(Style::Good, "Passed") : styled(Style::Bad, "Failed")) +
                 fmt::format(": {} audited; {}, {}, {} info, {} skipped", subjects,
                             countOf(countFindings(audits, FindingLevel::Error), "error"),
                             countOf(countFindings(audits, FindingLevel::Warning), "warning"),
                             countFindings(audits, FindingLevel::Info),
                             countFindings(audits, FindingLevel::Skip)));
}

void presentAuditAsJson(Terminal& terminal, const std::vector<SkillAudit>& audits) {
  Json findings = Json::array();
  Json audited = Json::array();
  Json plugins = Json::array();
  for (const SkillAudit& audit : audits) {
    (audit.isPlugin ? plugins : audited)
        .push_back({{"name", audit.skill},
                    {"path", audit.folder.string()},
                    {"installedFrom", textOrNull(audit.installedFrom)},
                    {"ignored", audit.ignored},
                    {"validatorPassed", !audit.passedValidator.empty()}});
    if (audit.isPlugin) {
      plugins.back()["shares"] = audit.shares;
    }
    for (const Finding& finding : audit.findings) {
      findings.push_back({{"id", finding.id},
                          {"level", levelName(finding.level)},
                          {"skill", finding.skill},
                          {"file", finding.file},
                          {"line", shownLine(finding)},
                          {"message", finding.message},
                          {"path", (audit.folder / finding.file).string()}});
    }
  }
  Json report;
  report["findings"] = std::move(findings);
  report["skills"] = std::move(audited);
  report["plugins"] = std::move(plugins);
  terminal.json(report);
}

void presentAuditAsSarif(Terminal& terminal, const std::vector<SkillAudit>& audits, const Path& workingFolder,
                         std::string_view programVersion) {
  Json run;
  run["tool"]["driver"] = {{"name", "skills"}, {"version", programVersion}};
  for (const Check& rule : allChecks()) {
    run["tool"]["driver"]["rules"].push_back(
        {{"id", rule.id}, {"shortDescription", textObject(rule.summary)}});
  }
  Json& results = run["results"] = Json::array();
  for (const SkillAudit& audit : audits) {
    for (const Finding& finding : audit.findings) {
      results.push_back(sarifResult(finding, addressOf(audit.folder / finding.file, workingFolder)));
    }
  }
  Json log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
           {"version", "2.1.0"},
           {"runs", Json::array()}};
  log["runs"].push_back(std::move(run));
  terminal.json(log);
}

}  // namespace skills
