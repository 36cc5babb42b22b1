#include <fmt/format.h>

#include <array>

#include "client/audit/audit.hpp"

namespace skills {

std::string_view levelName(FindingLevel level) {
  constexpr std::array<std::string_view, 4> names{"error", "warning", "info", "skip"};
  return names.at(static_cast<std::size_t>(level));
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
