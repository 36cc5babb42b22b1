#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace skills {

/// `Skip` is a check that could not run. It never counts as a pass.
enum class FindingLevel { Error, Warning, Info, Skip };

struct Finding {
  std::string id;  ///< "A1", "S2".
  FindingLevel level = FindingLevel::Info;
  std::string skill;     ///< The name of the skill's folder.
  std::string file;      ///< From the skill's folder.
  std::size_t line = 0;  ///< From 1; 0 for a file as a whole.
  std::string message;   ///< One printable line that does not repeat the place.

  /// S1, the only finding that stops an install or a publication.
  bool isHiddenText() const { return id == "S1"; }
  bool operator==(const Finding&) const = default;
};

/// "error", "warning", "info" or "skip".
std::string_view levelName(FindingLevel level);
/// "S2 pdf/SKILL.md:12: downloads code and runs it: …".
std::string describe(const Finding& finding);

}  // namespace skills
