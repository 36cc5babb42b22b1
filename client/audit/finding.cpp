#include <fmt/format.h>

#include <array>

#include "client/audit/audit.hpp"

namespace skills {

std::string_view levelName(FindingLevel level) {
  constexpr std::array<std::string_view, 4> names{"error", "warning", "info", "skip"};
  return names.at(static_cast<std::size_t>(level));
}

std::span<const Check> allChecks() {
  static constexpr auto checks = std::to_array<Check>({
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
      {"G2", "The specification's validator passes"},
      {"G3", "Claude Code's own validator passes"},
      {"H1", "The plugin can be added"},
      {"H2", "Every part of the plugin can be read"},
      {"H3", "Claude Code would accept the plugin"},
      {"H4", "Gemini CLI would accept the extension"},
      {"H5", "One version means one set of files"},
      {"P1", "Every measured agent would load the skill"},
      {"S1", "There is no hidden text"},
      {"S2", "No download-and-run, encoded payload, read of credentials or secret"},
      {"S3", "What runs without being asked"},
  });
  return checks;
}

std::string_view meaningOf(std::string_view id) {
  return id == "S1"   ? "text that agents read and people cannot see"
         : id == "S2" ? "a dangerous command or instruction"
         : id == "S3" ? "something that runs as a program"
                      : "";
}

std::string describe(const Finding& finding) {
  return fmt::format("{} {}{}{}{}: {}", finding.id, finding.skill, finding.skill.empty() ? "" : "/",
                     finding.file, finding.line == 0 ? "" : fmt::format(":{}", finding.line),
                     finding.message);
}

}  // namespace skills
