#include "index/site/changelog.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "registry-schema/version.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// 0 for a line that is no heading. `next` may underline it.
std::size_t headingLevelOf(std::string_view line, std::string_view next) {
  const std::size_t marks = std::min(line.find_first_not_of('#'), line.size());
  if (marks > 0 && line.substr(marks).starts_with(' ')) {
    return marks;
  }
  const auto isRuleOf = [&](char mark) {
    return next.size() > 2 && next.find_first_not_of(mark) == std::string_view::npos;
  };
  return trim(line).empty() || line.starts_with('-') ? 0 : isRuleOf('=') ? 1 : isRuleOf('-') ? 2 : 0;
}

/// The first, since a link to a comparison names the version before too.
std::optional<Version> firstVersionIn(std::string_view heading) {
  std::string words = lowerAscii(heading);
  std::ranges::replace_if(
      words, [](char letter) { return std::string_view("[]()*_`:,@").find(letter) != std::string::npos; },
      ' ');
  for (const std::string_view word : split(words, ' ')) {
    if (auto version = Version::parse(word)) {
      return version;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string changelogSection(std::string_view changelog, std::string_view version) {
  const std::optional<Version> wanted = Version::parse(lowerAscii(version));
  const std::vector<std::string_view> lines = splitLines(changelog);
  std::string section;
  std::size_t sectionLevel = 0;
  bool isInFence = false;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const std::string_view line = lines[at];
    isInFence = isInFence != (line.starts_with("```") || line.starts_with("~~~"));
    const std::size_t level =
        isInFence ? 0 : headingLevelOf(line, at + 1 < lines.size() ? lines[at + 1] : std::string_view());
    const auto named = level == 0 ? std::nullopt : firstVersionIn(line);
    if (sectionLevel == 0) {
      if (named && named == wanted) {
        sectionLevel = level;
        at += line.starts_with('#') ? 0 : 1;
      }
    } else if (level != 0 && (level <= sectionLevel || named)) {
      break;
    } else {
      section.append(line).append("\n");
    }
  }
  return trim(section).empty() ? "" : section;
}

}  // namespace skills
