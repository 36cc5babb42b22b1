#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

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

}  // namespace skills::audit
