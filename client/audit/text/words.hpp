#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

/// Small text matchers for the checks.
namespace skills::audit {

using Words = std::initializer_list<std::string_view>;

inline bool isDigit(char letter) {
  return letter >= '0' && letter <= '9';
}

inline bool isWordLetter(char letter) {
  return isDigit(letter) || letter == '_' || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

bool isOneOf(std::string_view text, Words words);
bool startsWithAny(std::string_view text, Words starts);
bool endsWithAny(std::string_view text, Words endings);
bool containsAny(std::string_view text, Words pieces);
/// Like `containsAny`, but a piece must not be part of a longer word.
bool containsWord(std::string_view text, Words words);
/// The runs of the letters that `belongs` accepts, from the first few thousand bytes.
std::vector<std::string_view> wordsOf(std::string_view text, bool (*belongs)(char));

/// The number, from 1, of the line that holds `offset`.
std::size_t lineNumberAt(std::string_view text, std::size_t offset);
/// Outside text for a message: printable, short, and in backquotes.
std::string quote(std::string_view text);

}  // namespace skills::audit
