// The part of text.hpp that reads code points: encodings, and what may reach a terminal.
#include <algorithm>
#include <array>

#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr char32_t replacement = 0xFFFD;
constexpr char escape = '\x1B';

bool isSurrogate(char32_t codePoint) {
  return codePoint >= 0xD800 && codePoint <= 0xDFFF;
}

std::string fromUtf16(std::string_view bytes, bool bigEndian) {
  const auto unitAt = [&](std::size_t at) -> char32_t {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return bigEndian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t codePoint = unitAt(at);
    if ((codePoint & 0xFC00) == 0xD800 && at + 3 < bytes.size() && (unitAt(at + 2) & 0xFC00) == 0xDC00) {
      at += 2;
      codePoint = 0x10000 + ((codePoint & 0x3FF) << 10) + (unitAt(at) & 0x3FF);
    }
    appendUtf8(text, codePoint);
  }
  return text;
}

/// Sound UTF-8 sequences are kept, since text pasted from one encoding into a file of the other is common.
std::string fromWindows1252(std::string_view bytes) {
  constexpr std::u16string_view from0x80 = u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
  static_assert(from0x80.size() == 32);
  std::string text;
  for (std::size_t at = 0; at < bytes.size();) {
    const std::size_t start = at;
    char32_t codePoint = nextCodePoint(bytes, at);
    if (codePoint == replacement && at == start + 1) {
      const auto byte = static_cast<unsigned char>(bytes[start]);
      codePoint = byte < 0xA0 ? from0x80[byte - 0x80] : byte;
    }
    appendUtf8(text, codePoint);
  }
  return text;
}

/// Where an escape sequence ends, given the position after its ESC.
std::size_t endOfEscape(std::string_view text, std::size_t at) {
  const auto isBetween = [&](char low, char high) {
    return at < text.size() && text[at] >= low && text[at] <= high;
  };
  if (at < text.size() && std::string_view("]PX^_").find(text[at]) != std::string_view::npos) {
    // Without its terminator the string stays, as plain text: dropping it would let it hide the rest.
    const std::size_t end = text.find_first_of("\a\x1B\n", at);
    if (end != std::string_view::npos && text[end] == '\a') {
      return end + 1;
    }
    return end != std::string_view::npos && text.substr(end, 2) == "\x1B\\" ? end + 2 : at + 1;
  }
  const bool hasParameters = isBetween('[', '[');
  at += hasParameters ? 1 : 0;
  while (isBetween(' ', hasParameters ? '?' : '/')) {
    ++at;
  }
  return isBetween('0', '~') ? at + 1 : at;
}

bool steersTerminal(char32_t codePoint) {
  const auto isIn = [&](char32_t low, char32_t high) { return codePoint >= low && codePoint <= high; };
  return (codePoint < 0x20 && codePoint != '\n' && codePoint != '\t') || isIn(0x7F, 0x9F) ||
         isIn(0x2028, 0x202E) || isIn(0x2066, 0x2069) || isIn(0xE0000, 0xE007F);
}

}  // namespace

char32_t nextCodePoint(std::string_view text, std::size_t& position) {
  constexpr std::array<char32_t, 4> smallest{0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text[position++]);
  if (lead < 0x80) {
    return lead;
  }
  const std::size_t following = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
  if (lead < 0xC2 || lead > 0xF4 || text.size() - position < following) {
    return replacement;
  }
  char32_t codePoint = lead & (0x3F >> following);
  for (const unsigned char byte : text.substr(position, following)) {
    if ((byte & 0xC0) != 0x80) {
      return replacement;
    }
    codePoint = codePoint << 6 | (byte & 0x3F);
  }
  if (codePoint < smallest[following] || codePoint > 0x10FFFF || isSurrogate(codePoint)) {
    return replacement;
  }
  position += following;
  return codePoint;
}

bool isValidUtf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    if (static_cast<unsigned char>(text[at]) < 0x80) {
      ++at;
    } else if (nextCodePoint(text, at) == replacement && at == start + 1) {
      return false;
    }
  }
  return true;
}

void appendUtf8(std::string& text, char32_t codePoint) {
  constexpr std::array<char32_t, 4> leadBits{0, 0xC0, 0xE0, 0xF0};
  if (codePoint > 0x10FFFF || isSurrogate(codePoint)) {
    codePoint = replacement;
  }
  int following = codePoint >= 0x10000 ? 3 : codePoint >= 0x800 ? 2 : codePoint >= 0x80 ? 1 : 0;
  text += static_cast<char>(leadBits[following] | codePoint >> (6 * following));
  while (following-- > 0) {
    text += static_cast<char>(0x80 | (codePoint >> (6 * following) & 0x3F));
  }
}

std::size_t countCodePoints(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < text.size(); ++count) {
    nextCodePoint(text, at);
  }
  return count;
}

DecodedText decodeText(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return {fromUtf16(bytes.substr(2), bytes[0] == '\xFE'), Encoding::Utf16};
  }
  // Without a BOM, UTF-16 shows by the zero half of each of its first two characters.
  if (bytes.size() >= 4 && (bytes[0] == 0) != (bytes[1] == 0) && (bytes[0] == 0) == (bytes[2] == 0) &&
      (bytes[1] == 0) == (bytes[3] == 0)) {
    return {fromUtf16(bytes, bytes[0] == 0), Encoding::Utf16};
  }
  const bool hasBom = bytes.starts_with("\xEF\xBB\xBF");
  bytes.remove_prefix(hasBom ? 3 : 0);
  if (!isValidUtf8(bytes)) {
    return {fromWindows1252(bytes), Encoding::Windows1252};
  }
  return {std::string(bytes), hasBom ? Encoding::Utf8WithBom : Encoding::Utf8};
}

std::string printable(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] >= ' ' && text[at] <= '~') {
      safe += text[at++];
    } else if (text[at] == escape) {
      at = endOfEscape(text, at + 1);
    } else if (const char32_t codePoint = nextCodePoint(text, at); !steersTerminal(codePoint)) {
      appendUtf8(safe, codePoint);
    }
  }
  return safe;
}

std::string printableLine(std::string_view text) {
  std::string line;
  for (const char letter : printable(text)) {
    if (letter != '\n' && letter != '\t') {
      line += letter;
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  return std::string(trim(line));
}

std::string shorten(std::string_view text, std::size_t limit) {
  std::size_t lastStart = 0;
  std::size_t at = 0;
  for (std::size_t count = 0; count < limit && at < text.size(); ++count) {
    lastStart = at;
    nextCodePoint(text, at);
  }
  if (at == text.size() || limit == 0) {
    return std::string(text.substr(0, at));
  }
  return std::string(text.substr(0, lastStart)) + "…";
}

}  // namespace skills
