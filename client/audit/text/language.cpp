#include "client/audit/text/language.hpp"

#include <algorithm>

#include "client/audit/text/text.hpp"
#include "support/text/text.hpp"

namespace skills::audit {
namespace {

/// Common in those three languages, and rare in their neighbours.
bool isKnownSmallWord(std::string_view word) {
  return isOneOf(word, {"the", "and", "to", "of",  "for",  "with", "this", "that", "it",   "when", "you",
                        "use", "not", "be", "are", "from", "or",   "if",   "by",   "your", "each", "is"}) ||
         isOneOf(word, {"o", "os", "do", "dos", "um", "uma", "não", "com", "em", "ao", "é", "para", "por",
                        "cada", "como", "pelo", "pela"}) ||
         isOneOf(word, {"el", "los", "las", "y", "cuando", "lo", "este", "esta", "más", "usa"});
}

/// Common in other languages of the Latin alphabet, and rare in those three.
bool isOtherSmallWord(std::string_view word) {
  return isOneOf(word, {"le",  "les", "et",  "est",   "pour", "dans", "une", "du",   "pas", "avec",
                        "der", "die", "und", "nicht", "mit",  "ist",  "den", "für",  "il",  "di",
                        "che", "non", "è",   "della", "het",  "een",  "van", "niet", "och", "att",
                        "og",  "nie", "się", "ve",    "bir",  "yang", "dan", "và",   "của"});
}

/// Greek and all later alphabets, but no punctuation, symbol or emoji.
bool isOtherLetter(char32_t letter) {
  return (letter >= 0x370 && letter < 0x1E00) || (letter >= 0x3040 && letter < 0xD800);
}

std::string_view withoutPunctuation(std::string_view word) {
  word.remove_prefix(std::min(word.size(), word.find_first_not_of("([\"'*_~<>=^")));
  return word.substr(0, word.find_last_not_of(")]\"'*_.,;:!?+\r") + 1);
}

}  // namespace

std::vector<std::string> proseWords(std::string_view line) {
  std::string prose = composed(caseBlindName(asValidUtf8(withoutCode(line.substr(0, 4096)))));
  for (const std::string_view mark : {"¡", "¿", "«", "»", "“", "”", "\u00A0"}) {
    prose = replaceAll(prose, mark, " ");
  }
  std::vector<std::string> words;
  for (const std::string_view word : split(prose, ' ')) {
    if (!word.empty()) {
      words.emplace_back(withoutPunctuation(word));
    }
  }
  return words;
}

bool isInKnownLanguage(std::string_view markdown) {
  std::size_t words = 0;
  std::size_t known = 0;
  std::size_t other = 0;
  std::size_t otherLetters = 0;
  LineReader lines(markdown, true);
  while (const TextLine* line = lines.next()) {
    for (const std::string& word :
         line->kind == TextLine::Kind::Prose ? proseWords(line->text) : std::vector<std::string>()) {
      words += word.size() > 1 && isWordLetter(word[0]) ? 1 : 0;
      known += isKnownSmallWord(word) ? 1 : 0;
      other += isOtherSmallWord(word) ? 1 : 0;
      for (std::size_t at = 0; at < word.size();) {
        otherLetters += isOtherLetter(nextCodePoint(word, at)) ? 1 : 0;
      }
    }
  }
  // Even a terse list in English has one small word in some twenty.
  const bool lacksSmallWords = words >= 30 && known * 50 < words;
  return !lacksSmallWords && other <= known + 1 && otherLetters <= std::max<std::size_t>(words, 8);
}

}  // namespace skills::audit
