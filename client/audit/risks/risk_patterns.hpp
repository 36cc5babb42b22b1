#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

/// The scanners behind S1 and S2. Each takes time in proportion to its text, whatever that holds.
namespace skills::audit {

struct RiskMatch {
  std::size_t offset = 0;
  std::string message;
};

/// A scanner stops at this many matches, since more would tell the reader nothing new.
constexpr std::size_t mostMatches = 10;

/// Unicode tags, direction overrides, runs of zero-width characters and terminal escapes.
std::vector<RiskMatch> findHiddenText(std::string_view text);
/// Download-and-run, encoded payloads, reads of credentials and committed secrets.
std::vector<RiskMatch> findDangerousText(std::string_view text);
/// The line that holds `offset`, cut to a few hundred bytes on each side.
std::string_view lineAround(std::string_view text, std::size_t offset);

}  // namespace skills::audit
