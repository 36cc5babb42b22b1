#include "client/audit/text/text.hpp"

#include <algorithm>

#include "support/collections.hpp"
#include "support/http/credentials.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills::audit {
namespace {

constexpr std::string_view wordEnds = " \t\r\"'`()[],;|=";

std::string_view cleanPath(std::string_view word) {
  word = word.substr(0, word.find_first_of("#?"));
  for (const std::string_view punctuation : {"—", "–", "”", "’", "。", "，", "、", "）", "：", "</", "<br"}) {
    word = word.substr(0, word.find(punctuation));
  }
  word.remove_prefix(std::min(word.size(), word.find_first_not_of("*@")));
  word = word.substr(0, word.find(':', 2));
  while (endsWithAny(word, {"!", "\\", ".", "**"}) && !word.ends_with("..") && !word.ends_with("/**")) {
    word.remove_suffix(word.ends_with("**") ? 2 : 1);
  }
  return word;
}

}  // namespace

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
  return '`' + shorten(printableLine(withoutCredentials(text.substr(0, 1000))), 100) + '`';
}

std::string textToScan(std::string_view bytes) {
  std::string text = decodeText(bytes).utf8;
  std::erase(text, '\0');
  return text;
}

std::vector<InlineCommand> inlineCommandsIn(std::string_view text) {
  std::vector<InlineCommand> commands;
  for (auto at = text.find('!'); at != text.npos; at = text.find('!', at + 1)) {
    const std::string_view before = text.substr(0, at);
    const bool isBlock = before.ends_with("```");
    // Any blank may come before it, also one outside ASCII.
    const bool startsWord = before.empty() || before.back() < '!' || before.back() > '~';
    if (!isBlock && !(startsWord && text.substr(at).starts_with("!`"))) {
      continue;
    }
    const std::size_t start = at + (isBlock ? 1 : 2);
    const std::size_t end = text.find(isBlock ? "```" : "`", start);
    if (end != text.npos && end > start) {
      commands.push_back({at, trim(text.substr(start, end - start)), isBlock});
    }
  }
  return commands;
}

const TextLine* LineReader::next() {
  if (rest_.empty()) {
    return nullptr;
  }
  line_.text = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(rest_.size(), line_.text.size() + 1));
  ++line_.number;
  line_.kind = isMarkdown_ ? classify(trim(line_.text)) : TextLine::Kind::Code;
  return &line_;
}

TextLine::Kind LineReader::classify(std::string_view text) {
  if (inFrontmatter_ || (line_.number == 1 && text == "---")) {
    inFrontmatter_ = line_.number == 1 || text != "---";
    return TextLine::Kind::Frontmatter;
  }
  text.remove_prefix(std::min(text.size(), text.find_first_not_of("> ")));
  const std::string_view run = text.substr(0, text.find_first_not_of(text.starts_with('~') ? '~' : '`'));
  if (!fence_.empty()) {
    if (run == text && run.starts_with(fence_)) {
      fence_ = {};
    }
    return TextLine::Kind::Code;
  }
  if (run.size() >= 3 && text.find('`', run.size()) == text.npos) {
    fence_ = run;
    return TextLine::Kind::Code;
  }
  return text.starts_with('#') ? TextLine::Kind::Heading : TextLine::Kind::Prose;
}

std::vector<PathMention> pathMentions(const TextLine& line) {
  constexpr std::size_t mostInALine = 200;
  const std::string_view text = line.text;
  std::vector<PathMention> mentions;
  bool inCodeSpan = false;
  for (std::size_t at = 0; at < text.size() && mentions.size() < mostInALine;) {
    const bool isLink =
        line.kind != TextLine::Kind::Code && !inCodeSpan && text.substr(0, at).ends_with("](");
    const bool isBracketed = isLink && text[at] == '<';
    const std::size_t start = at + (isBracketed ? 1 : 0);
    const std::size_t end = std::min(text.size(), text.find_first_of(isBracketed ? ">" : wordEnds, start));
    const std::string_view word = text.substr(start, end - start);
    if ((isLink || word.find_first_of("/.") != word.npos) && word.size() <= limits::pathBytes.value &&
        !containsAny(word, {"://", "mailto:", "data:"}) && !cleanPath(word).empty()) {
      mentions.push_back(
          {isLink ? percentDecode(cleanPath(word)) : std::string(cleanPath(word)), start, isLink});
    }
    inCodeSpan = inCodeSpan != (text.substr(end, 1) == "`");
    at = end + 1;
  }
  return mentions;
}

std::string withoutCode(std::string_view line) {
  std::string prose;
  char awaited = 0;
  for (const char letter : line) {
    if (awaited != 0) {
      awaited = letter == awaited ? '\0' : awaited;
    } else if (letter == '`' || (letter == '(' && prose.ends_with(']'))) {
      awaited = letter == '`' ? '`' : ')';
      prose += ' ';
    } else {
      prose += letter;
    }
  }
  return prose;
}

}  // namespace skills::audit
