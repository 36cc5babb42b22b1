#include "registry-schema/frontmatter/frontmatter_text.hpp"

#include <algorithm>

namespace skills {
namespace {

constexpr std::size_t notFound = std::string_view::npos;

/// The line that starts at `start`, with its line break.
std::string_view lineAt(std::string_view text, std::size_t start) {
  const std::size_t end = text.find('\n', start);
  return text.substr(start, end == notFound ? notFound : end + 1 - start);
}

bool isSpace(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

bool isListItem(std::string_view content) {
  return content.starts_with('-') && (content.size() == 1 || isSpace(content[1]));
}

bool isMergeMarker(std::string_view content) {
  return content.starts_with("<<<<<<<") || content.starts_with("=======") || content.starts_with(">>>>>>>");
}

/// Where the colon of "key:" is. A phrase with spaces is more likely a value's next line than a key.
std::size_t findKeyColon(std::string_view content) {
  const bool quoted = content.starts_with('"') || content.starts_with('\'');
  const std::size_t keyEnd = quoted ? content.find(content.front(), 1) : content.find_first_of(": \t\r\n");
  if (keyEnd == notFound || keyEnd == 0 || content.find_first_of("[{") == 0) {
    return notFound;
  }
  const std::size_t colon = content.find_first_not_of(" \t", quoted ? keyEnd + 1 : keyEnd);
  return colon != notFound && content[colon] == ':' && !content.substr(colon).starts_with("://") ? colon
                                                                                                 : notFound;
}

/// The piece that `line` starts, as far as its lead, or nothing if the line continues a value.
std::optional<KeyLines> pieceStartedBy(std::string_view line, std::size_t indent, bool inList) {
  const std::string_view content = line.substr(indent);
  if (isListItem(content)) {
    return inList ? std::optional(KeyLines{.lead = line.substr(0, indent + 1)}) : std::nullopt;
  }
  if (isMergeMarker(content)) {
    return KeyLines{.lead = line.substr(0, 0)};
  }
  const std::size_t colon = findKeyColon(content);
  if (colon == notFound) {
    return std::nullopt;
  }
  std::string_view key = trim(content.substr(0, colon));
  if (key.starts_with('"') || key.starts_with('\'')) {
    key = key.substr(1, key.size() - 2);
  }
  return KeyLines{.key = key, .lead = line.substr(0, indent + colon + 1)};
}

}  // namespace

DecodedDocument decodeDocument(std::string_view bytes) {
  DecodedDocument decoded{decodeText(bytes)};
  std::string& text = decoded.utf8;
  if (text.find('\n') == notFound && text.find('\r') != notFound) {
    std::ranges::replace(text, '\r', '\n');
    decoded.hadBareReturns = true;
  }
  return decoded;
}

std::string_view wideEncodingName(Encoding encoding) {
  return encoding == Encoding::Utf16 ? "UTF-16" : "UTF-32";
}

std::string_view trimPasted(std::string_view text) {
  for (std::size_t size = notFound; size != text.size();) {
    size = text.size();
    text = trim(text);
    for (const std::string_view blank :
         {"\u00A0", "\u2007", "\u2009", "\u200B", "\u202F", "\u3000", "\uFEFF"}) {
      text.remove_prefix(text.starts_with(blank) ? blank.size() : 0);
      text.remove_suffix(text.ends_with(blank) ? blank.size() : 0);
    }
  }
  return text;
}

bool isFence(std::string_view line) {
  return trimPasted(line) == "---";
}

std::optional<FencedText> splitAtFences(std::string_view text) {
  std::size_t start = 0;
  while (start < text.size() && trimPasted(lineAt(text, start)).empty()) {
    start += lineAt(text, start).size();
  }
  FencedText parts{.blankLines = text.substr(0, start), .opening = lineAt(text, start)};
  if (!isFence(parts.opening)) {
    return std::nullopt;
  }
  const std::size_t blockStart = start + parts.opening.size();
  const std::size_t lastBreak = text.find("\n---", blockStart - 1);
  const std::size_t blockEnd = lastBreak == notFound ? text.size() : lastBreak + 1;
  parts.block = text.substr(blockStart, blockEnd - blockStart);
  parts.closing = lineAt(text, blockEnd);
  parts.body = text.substr(blockEnd + parts.closing.size());
  return parts;
}

std::string_view lineEndingOf(std::string_view text) {
  return text.ends_with("\r\n") ? "\r\n" : text.ends_with('\n') ? "\n" : "";
}

std::size_t countLineBreaks(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count(text, '\n'));
}

std::vector<KeyLines> splitIntoKeys(std::string_view block) {
  std::vector<KeyLines> pieces;
  KeyLines piece{.lead = block.substr(0, 0)};
  std::size_t valueStart = 0;
  std::size_t valueEnd = 0;
  const auto finishPiece = [&](std::size_t end) {
    piece.value = block.substr(valueStart, valueEnd - valueStart);
    piece.trailer = block.substr(valueEnd, end - valueEnd);
    if (end > 0) {
      pieces.push_back(piece);
    }
  };
  std::size_t indent = notFound;
  bool inList = false;
  for (std::size_t start = 0; start < block.size(); start += lineAt(block, start).size()) {
    const std::string_view line = lineAt(block, start);
    const std::size_t depth = line.find_first_not_of(" \t\r\n");
    if (depth == notFound || (line[depth] == '#' && depth <= indent)) {
      continue;
    }
    if (indent == notFound) {
      indent = depth;
      inList = isListItem(line.substr(depth));
    }
    if (const auto next = depth == indent ? pieceStartedBy(line, indent, inList) : std::nullopt) {
      finishPiece(start);
      piece = *next;
      valueStart = start + piece.lead.size();
    }
    valueEnd = start + line.size();
  }
  finishPiece(block.size());
  return pieces;
}

}  // namespace skills
