#include <fmt/format.h>

#include <algorithm>

#include "client/audit/paths.hpp"
#include "client/audit/subject.hpp"

namespace skills::audit {
namespace {

bool isUnit(std::string_view word) {
  if (word.size() > 2 && word.ends_with('s')) {
    word.remove_suffix(1);
  }
  return isOneOf(word, {"%",       "x",    "percent", "ms",    "s",    "sec",   "second",    "min",  "minute",
                        "hour",    "day",  "week",    "month", "year", "byte",  "kb",        "mb",   "gb",
                        "tb",      "kib",  "mib",     "gib",   "k",    "token", "character", "char", "line",
                        "request", "call", "file",    "user",  "item", "row",   "px"});
}

std::string_view withoutPunctuation(std::string_view word) {
  word.remove_prefix(std::min(word.size(), word.find_first_not_of("([\"'*_~<>=^")));
  return word.substr(0, word.find_last_not_of(")]\"'*_.,;:!?+\r") + 1);
}

/// What kind of claim a word makes, given the word after it. Empty for none.
std::string_view claimKind(std::string_view word, std::string_view nextWord) {
  if (isOneOf(word, {"always", "never"})) {
    return "an absolute word";
  }
  if (word.size() > 3 && word[0] == '/' && isWordLetter(word[1]) && word.find('/', 1) != word.npos) {
    return "an absolute path";
  }
  const std::string_view number = word.substr(startsWithAny(word, {"v", "$"}) ? 1 : 0);
  if (number.empty() || !isDigit(number[0])) {
    return word == "version" && !nextWord.empty() && isDigit(nextWord[0]) ? "a version" : "";
  }
  const std::string_view suffix =
      number.substr(std::min(number.size(), number.find_first_not_of("0123456789.,-")));
  if (word[0] == '$' || isUnit(suffix.empty() ? nextWord : suffix)) {
    return "a figure";
  }
  return suffix.empty() && (word[0] == 'v' || containsAny(number, {"."})) ? "a version" : "";
}

std::string_view firstClaimKind(std::string_view line) {
  const std::string prose = lowerAscii(withoutCode(line.substr(0, 4096)));
  const std::vector<std::string_view> words = split(prose, ' ');
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string_view next = index + 1 < words.size() ? words[index + 1] : "";
    if (const auto kind = claimKind(withoutPunctuation(words[index]), withoutPunctuation(next));
        !kind.empty()) {
      return kind;
    }
  }
  return {};
}

}  // namespace

void checkClaims(Subject& subject) {
  std::size_t count = 0;
  std::pair<RelativePath, std::size_t> firstPlace;
  subject.forEachLine(isInstructions, [&](const RelativePath& file, const TextLine& line) {
    const std::string_view kind = line.kind == TextLine::Kind::Prose ? firstClaimKind(line.text) : "";
    if (kind.empty()) {
      return;
    }
    if (++count == 1) {
      firstPlace = {file, line.number};
    }
    if (subject.options.listClaims) {
      subject.report("D1", FindingLevel::Info, file, line.number,
                     fmt::format("{} can go stale: {}", kind, shorten(trim(line.text), 200)));
    }
  });
  if (count > 0 && !subject.options.listClaims) {
    subject.report("D1", FindingLevel::Info, firstPlace.first, firstPlace.second,
                   fmt::format("{} could go stale; --claims lists them", countOf(count, "claim")));
  }
}

}  // namespace skills::audit
