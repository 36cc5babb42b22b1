#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "client/present/reports.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

struct Rule {
  std::string_view id;
  std::string_view summary;
};

constexpr auto rules = std::to_array<Rule>({
    {"A1", "SKILL.md is UTF-8 with valid frontmatter"},
    {"A2", "The name is well formed and equals the folder"},
    {"A3", "The description has 1 to 1,024 characters"},
    {"A4", "Top-level keys are those of the specification"},
    {"A5", "The frontmatter has no flow lists or maps"},
    {"A6", "Compatibility has 1 to 500 characters"},
    {"A7", "Related skills are present"},
    {"A8", "Metadata maps keys to text"},
    {"B1", "References and assets exist and are named"},
    {"B2", "Scripts exist and are named"},
    {"B3", "No path leaves the skill"},
    {"B4", "No path lies in one machine's home folder"},
    {"B5", "There is a changelog"},
    {"B6", "No tool left files behind"},
    {"B7", "Scripts parse and have a shebang"},
    {"C1", "SKILL.md is short"},
    {"C2", "References are one step from SKILL.md"},
    {"C3", "Long references have a table of contents"},
    {"D1", "Claims that can go stale"},
    {"E0", "Related skills are neighbours"},
    {"E1", "Links between siblings run both ways"},
    {"F1", "SKILL.md says when to read each reference"},
    {"F2", "There is a section on pitfalls"},
    {"F3", "Scripts do not prompt, and have help text"},
    {"F4", "There are trigger evaluations"},
    {"G1", "The audit script of Hermes passes"},
    {"G2", "skills-ref validate passes"},
    {"P1", "Every measured agent would load the skill"},
    {"S1", "There is no hidden text"},
    {"S2", "No download-and-run, encoded payload, read of credentials or secret"},
    {"S3", "What runs without being asked"},
});

/// Editors and code hosts need a line, so a finding about a whole file points at its first.
std::size_t shownLine(const Finding& finding) {
  return std::max<std::size_t>(finding.line, 1);
}

Json textObject(std::string_view text) {
  return {{"text", text}};
}

std::string addressOf(const fs::path& file, const fs::path& workingFolder) {
  const bool isBelow = isWithin(file, workingFolder);
  const fs::path path = isBelow ? file.lexically_relative(workingFolder) : file;
  return (isBelow ? "" : "file://") + replaceAll(percentEncode(path.string()), "%2F", "/");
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
    terminal.print(styled(style, fmt::format("  {:7} {}", levelName(finding.level), finding.id)) +
                   fmt::format("  {}{}: {}", finding.file, line, finding.message));
  }
  terminal.print();
}

}  // namespace

void presentAudit(Terminal& terminal, const Environment& environment, const std::vector<SkillAudit>& audits,
                  bool passed) {
  for (const SkillAudit& audit : audits) {
    if (!audit.findings.empty()) {
      printFindings(terminal, environment, audit);
    }
  }
  const auto plugins = static_cast<std::size_t>(std::ranges::count_if(audits, &SkillAudit::isPlugin));
  const std::string subjects = countOf(audits.size() - plugins, "skill") +
                               (plugins == 0 ? "" : " and the other parts of " + countOf(plugins, "plugin"));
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
    (audit.isPlugin ? plugins : audited).push_back({{"name", audit.skill}, {"path", audit.folder.string()}});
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

void presentAuditAsSarif(Terminal& terminal, const std::vector<SkillAudit>& audits,
                         const fs::path& workingFolder, std::string_view programVersion) {
  Json run;
  run["tool"]["driver"] = {{"name", "skills"}, {"version", programVersion}};
  for (const Rule& rule : rules) {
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
