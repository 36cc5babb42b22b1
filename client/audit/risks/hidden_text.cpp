#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "client/audit/risks/risk_patterns.hpp"
#include "client/audit/text/text.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills::audit {
namespace {

/// Emoji and joining scripts put at most two in a row: a variation selector and a joiner.
constexpr std::size_t shortestHiddenRun = 3;
/// The first UTF-8 byte of every character that this file looks for.
constexpr std::string_view leadBytes = "\x1B\xE2\xEF\xF3";

bool isIn(char32_t codePoint, char32_t low, char32_t high) {
  return codePoint >= low && codePoint <= high;
}

bool isTag(char32_t codePoint) {
  return isIn(codePoint, 0xE0000, 0xE007F);
}

bool isZeroWidth(char32_t codePoint) {
  return isIn(codePoint, 0x200B, 0x200F) || isIn(codePoint, 0x2060, 0x2064) || codePoint == 0xFEFF ||
         isIn(codePoint, 0xFE00, 0xFE0F) || isIn(codePoint, 0xE0100, 0xE01EF);
}

bool hasRightToLeftLetter(std::string_view line) {
  for (std::size_t at = 0; at < line.size();) {
    if (isIn(nextCodePoint(line, at), 0x0590, 0x08FF)) {
      return true;
    }
  }
  return false;
}

/// Moves `at` past the characters that `belongs` accepts, and returns them.
std::u32string takeRun(std::string_view text, std::size_t& at, bool (*belongs)(char32_t)) {
  std::u32string run;
  for (std::size_t next = at; next < text.size(); at = next) {
    const char32_t codePoint = nextCodePoint(text, next);
    if (!belongs(codePoint)) {
      break;
    }
    run += codePoint;
  }
  return run;
}

std::optional<std::string> judgeTags(std::string_view text, std::size_t& at) {
  const bool followsFlag = text.substr(0, at).ends_with("\U0001F3F4");
  std::string spelled;
  for (const char32_t tag : takeRun(text, at, isTag)) {
    spelled += static_cast<char>(tag & 0x7F);
  }
  // The flags of England, Scotland and Wales are written with tags.
  if (followsFlag && isOneOf(spelled, {"gbeng\x7F", "gbsct\x7F", "gbwls\x7F"})) {
    return std::nullopt;
  }
  return fmt::format("hidden text: invisible Unicode tags spell {}", quote(spelled));
}

/// Judges what starts at `at`, and moves past it.
std::optional<std::string> judgeCharacter(std::string_view text, std::size_t& at) {
  std::size_t next = at;
  const char32_t codePoint = nextCodePoint(text, next);
  if (isTag(codePoint)) {
    return judgeTags(text, at);
  }
  if (isZeroWidth(codePoint)) {
    const std::size_t length = takeRun(text, at, isZeroWidth).size();
    return length < shortestHiddenRun
               ? std::nullopt
               : std::optional(fmt::format("hidden text: a run of {} zero-width characters", length));
  }
  at = next;
  if (codePoint == 0x1B) {
    return "hidden text: a terminal escape, which can erase or rewrite what a reader sees";
  }
  // Hebrew and Arabic need embeddings and isolates, but never an override.
  const bool embeds = isIn(codePoint, 0x202A, 0x202B) || isIn(codePoint, 0x2066, 0x2068);
  if (isIn(codePoint, 0x202D, 0x202E) || (embeds && !hasRightToLeftLetter(lineAround(text, at - 1)))) {
    return fmt::format("hidden text: the direction override U+{:04X}, which reorders what a reader sees",
                       static_cast<unsigned>(codePoint));
  }
  return std::nullopt;
}

}  // namespace

std::vector<RiskMatch> findHiddenText(std::string_view text) {
  std::vector<RiskMatch> matches;
  // The next place of each lead byte. memchr finds these far faster than decoding every character would.
  std::vector<std::size_t> upcoming = mapped(leadBytes, [&](char lead) { return text.find(lead); });
  for (std::size_t at = std::ranges::min(upcoming); at != text.npos && matches.size() < mostMatches;
       at = std::ranges::min(upcoming)) {
    const std::size_t start = at;
    if (auto message = judgeCharacter(text, at)) {
      matches.push_back({start, std::move(*message)});
    }
    for (std::size_t index = 0; index < leadBytes.size(); ++index) {
      if (upcoming[index] < at) {
        upcoming[index] = text.find(leadBytes[index], at);
      }
    }
  }
  return matches;
}

}  // namespace skills::audit
