#include "client/audit/text/words.hpp"

#include <algorithm>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills::audit {

bool isOneOf(std::string_view text, Words words) {
  return contains(words, text);
}

bool startsWithAny(std::string_view text, Words starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool endsWithAny(std::string_view text, Words endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return text.ends_with(ending); });
}

bool containsAny(std::string_view text, Words pieces) {
  return std::ranges::any_of(pieces, [&](std::string_view piece) { return text.find(piece) != text.npos; });
}

bool containsWord(std::string_view text, Words words) {
  for (const std::string_view word : words) {
    for (auto at = text.find(word); at != text.npos; at = text.find(word, at + 1)) {
      const std::size_t end = at + word.size();
      if ((at == 0 || !isWordLetter(text[at - 1])) && (end == text.size() || !isWordLetter(text[end]))) {
        return true;
      }
    }
  }
  return false;
}

std::vector<std::string_view> wordsOf(std::string_view text, bool (*belongs)(char)) {
  text = text.substr(0, 4096);
  std::vector<std::string_view> words;
  for (auto start = std::ranges::find_if(text, belongs); start != text.end();) {
    const auto end = std::find_if_not(start, text.end(), belongs);
    words.emplace_back(start, end);
    start = std::find_if(end, text.end(), belongs);
  }
  return words;
}

std::size_t lineNumberAt(std::string_view text, std::size_t offset) {
  return 1 + std::ranges::count(text.substr(0, offset), '\n');
}

std::string quote(std::string_view text) {
  return '`' + shorten(printableLine(text.substr(0, 1000)), 100) + '`';
}

}  // namespace skills::audit
