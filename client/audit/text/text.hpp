#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

/// Lines, words and small text matchers for the checks.

namespace skills::audit {

struct TextLine {
  enum class Kind { Prose, Heading, Code, Frontmatter };

  std::string_view text;
  std::size_t number = 0;
  Kind kind = Kind::Prose;
};

/// Reads a text one line at a time, so that memory does not grow with the number of lines. In Markdown it
/// tells prose from frontmatter and fenced code; in any other file every line is code.
class LineReader {
 public:
  LineReader(std::string_view text, bool isMarkdown) : rest_(text), isMarkdown_(isMarkdown) {}

  /// Null at the end. The line lasts until the next call.
  const TextLine* next();

 private:
  TextLine::Kind classify(std::string_view text);

  std::string_view rest_;
  bool isMarkdown_;
  TextLine line_;
  bool inFrontmatter_ = false;
  std::string_view fence_;
};

/// A file's text as a shell or a model takes it: decoded, and without NUL bytes, which both read past.
std::string textToScan(std::string_view bytes);

/// A command that Claude Code runs as it loads a prompt: !`command`, or a block that starts with ```!.
struct InlineCommand {
  std::size_t offset = 0;
  std::string_view text;
  bool isBlock = false;
};
std::vector<InlineCommand> inlineCommandsIn(std::string_view text);

/// A word that may be a path.
struct PathMention {
  std::string path;  ///< Without a fragment, a line number or closing punctuation.
  std::size_t column = 0;
  bool isLink = false;  ///< The target of a Markdown link.
};

/// The words of a line that hold a '/' or a '.', and its link targets. Never a URL.
std::vector<PathMention> pathMentions(const TextLine& line);
/// A line without its inline code and link targets.
std::string withoutCode(std::string_view line);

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
/// Outside text for a message: printable, short, without credentials, and in backquotes.
std::string quote(std::string_view text);

}  // namespace skills::audit
