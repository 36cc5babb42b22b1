#include "index/catalog/words.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t maxWordBytes = 48;
constexpr std::size_t maxQueryWords = 12;
constexpr std::size_t maxQueryBytes = 1024;

bool isAsciiLetter(char32_t character) {
  return character >= 'a' && character <= 'z';
}

bool isUnspacedScript(char32_t character) {
  const auto within = [&](char32_t first, char32_t last) { return character >= first && character <= last; };
  return within(0x0E00, 0x0E7F)        // Thai
         || within(0x3005, 0x30FF)     // kana
         || within(0x3400, 0x9FFF)     // Han
         || within(0xAC00, 0xD7A3)     // Hangul
         || within(0x20000, 0x323AF);  // rare Han
}

void appendWithoutAccent(std::string& word, char32_t letter) {
  // These are letters of their own to Unicode, but people without the key type them so.
  static constexpr std::array<std::pair<char32_t, std::string_view>, 6> plainForms{
      {{U'æ', "ae"}, {U'œ', "oe"}, {U'ø', "o"}, {U'đ', "d"}, {U'ł', "l"}, {U'ı', "i"}}};
  if (const auto* plain = findIf(plainForms, [&](const auto& form) { return form.first == letter; })) {
    word += plain->second;
    return;
  }
  const bool isAccent = letter >= 0x300 && letter <= 0x36F;
  const bool isEuropean = letter < 0x530 || (letter >= 0x1E00 && letter <= 0x1FFF);
  std::array<utf8proc_int32_t, 8> parts{static_cast<utf8proc_int32_t>(letter)};
  if (isEuropean) {
    utf8proc_decompose_char(parts[0], parts.data(), parts.size(), UTF8PROC_DECOMPOSE, nullptr);
  }
  if (!isAccent) {
    appendUtf8(word, static_cast<char32_t>(parts[0]));
  }
}

class WordSplitter {
 public:
  explicit WordSplitter(const WordSink& sink) : sink_(sink) {}

  void split(std::string_view text) {
    for (std::size_t position = 0; position < text.size();) {
      if (static_cast<unsigned char>(text[position]) < 0x80) {
        ++position;
        takeAscii(text[position - 1], text.substr(position));
      } else {
        take(nextCodePoint(text, position));
      }
    }
    endWord();
  }

 private:
  void takeAscii(char character, std::string_view rest) {
    if (inRun_) {
      endWord();
    }
    const auto isAlphanumeric = [](char byte) { return isAsciiLetter(byte) || (byte >= '0' && byte <= '9'); };
    // "c++" and "c#" are words, but "a+b" is two.
    const bool isNameSign = (character == '+' || character == '#') && (word_.size() == 1 || word_ == "c+") &&
                            (rest.empty() || !isAsciiLetter(rest.front()));
    if (!isAlphanumeric(character) && !isNameSign) {
      // "next.js" is also "nextjs".
      if (character == '.' && !word_.empty() && rest.starts_with("js") && !rest.starts_with("json")) {
        sink_(word_ + "js");
      }
      endWord();
    } else if (word_.size() < maxWordBytes) {
      word_ += character;
    }
  }

  void take(char32_t character) {
    const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(character));
    const bool inWord = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
    if (!inWord || inRun_ != isUnspacedScript(character)) {
      endWord();
    }
    if (inWord && isUnspacedScript(character)) {
      const std::size_t previous = word_.size();
      appendUtf8(word_, character);
      if (previous > 0) {
        sink_(word_);
        word_.erase(0, previous);
      }
      inRun_ = true;
    } else if (inWord && word_.size() < maxWordBytes) {
      appendWithoutAccent(word_, character);
    }
  }

  void endWord() {
    if (!word_.empty()) {
      sink_(word_);
      word_.clear();
    }
    inRun_ = false;
  }

  const WordSink& sink_;
  std::string word_;
  bool inRun_ = false;  ///< `word_` is the last character of a run without spaces.
};

bool isFillerWord(std::string_view word) {
  static constexpr std::array<std::string_view, 32> fillers{
      "a",    "an",   "and", "are",  "as",   "at",   "be",   "by",   "can",  "do", "for",
      "from", "how",  "i",   "in",   "into", "is",   "it",   "me",   "my",   "of", "on",
      "or",   "that", "the", "this", "to",   "what", "when", "with", "your", "our"};
  return contains(fillers, word);
}

}  // namespace

void forEachWord(std::string_view text, const WordSink& sink) {
  WordSplitter(sink).split(foldedForSearch(text));
}

bool isSearchedByPairs(std::string_view word) {
  std::size_t position = 0;
  return !word.empty() && isUnspacedScript(nextCodePoint(word, position));
}

std::vector<std::string> queryWords(std::string_view query) {
  std::vector<std::string> words;
  forEachWord(query.substr(0, maxQueryBytes), [&](std::string_view word) {
    const bool repeatsPair = isSearchedByPairs(word) && !words.empty() && words.back().ends_with(word);
    if (!repeatsPair) {
      addOnce(words, std::string(word));
    }
  });
  if (!std::ranges::all_of(words, isFillerWord)) {
    std::erase_if(words, isFillerWord);
  }
  words.resize(std::min(words.size(), maxQueryWords));
  return words;
}

std::string_view stemOf(std::string_view word) {
  const auto strip = [&](std::initializer_list<std::string_view> suffixes, std::size_t shortestStem) {
    const auto* suffix = findIf(suffixes, [&](std::string_view candidate) {
      return word.size() >= shortestStem + candidate.size() && word.ends_with(candidate);
    });
    word.remove_suffix(suffix == nullptr ? 0 : suffix->size());
  };
  if (!word.ends_with("ss")) {
    strip({"s"}, 3);
  }
  strip({"ation", "ating", "ated", "ator", "ate", "ment", "ing", "ion", "ied", "ie", "ed", "er", "or", "e",
         "y"},
        4);
  // "debugg", from "debugging".
  if (word.size() > 4 && isAsciiLetter(word.back()) && word.back() == word[word.size() - 2]) {
    word.remove_suffix(1);
  }
  return word;
}

}  // namespace skills
