// The part of text.hpp that reads code points, and decides which may reach a terminal.
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr char32_t replacement = 0xFFFD;
constexpr char escape = '\x1B';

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

bool isAllAscii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::string normalised(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                 static_cast<utf8proc_ssize_t>(text.size()), &result,
                                 static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(result, std::free);
  return size < 0 ? std::string(text)
                  : std::string(reinterpret_cast<const char*>(result), static_cast<std::size_t>(size));
}

bool startsWithEightAscii(std::string_view text) {
  std::uint64_t eight = 0x80;
  if (text.size() >= sizeof eight) {
    std::memcpy(&eight, text.data(), sizeof eight);
  }
  return (eight & 0x8080808080808080U) == 0;
}

}  // namespace

char32_t nextCodePoint(std::string_view text, std::size_t& position) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data() + position);
  utf8proc_int32_t codePoint = *bytes;
  const utf8proc_ssize_t length =
      codePoint < 0x80
          ? 1
          : utf8proc_iterate(bytes, static_cast<utf8proc_ssize_t>(text.size() - position), &codePoint);
  position += length > 0 ? length : 1;
  return length > 0 ? static_cast<char32_t>(codePoint) : replacement;
}

bool isValidUtf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    if (startsWithEightAscii(text.substr(at))) {
      at += 8;
    } else if (static_cast<unsigned char>(text[at]) < 0x80) {
      ++at;
    } else if (nextCodePoint(text, at) == replacement && at == start + 1) {
      return false;
    }
  }
  return true;
}

std::string asValidUtf8(std::string_view text) {
  std::string valid;
  valid.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    appendUtf8(valid, nextCodePoint(text, at));
  }
  return valid;
}

void appendUtf8(std::string& text, char32_t codePoint) {
  const bool isValid = utf8proc_codepoint_valid(static_cast<utf8proc_int32_t>(codePoint));
  std::array<utf8proc_uint8_t, 4> bytes{};
  const utf8proc_ssize_t length =
      utf8proc_encode_char(static_cast<utf8proc_int32_t>(isValid ? codePoint : replacement), bytes.data());
  text.append(reinterpret_cast<const char*>(bytes.data()), length);
}

std::string composed(std::string_view text) {
  return normalised(text, UTF8PROC_COMPOSE | UTF8PROC_STABLE);
}

std::string caseBlindName(std::string_view name) {
  return isAllAscii(name) ? lowerAscii(name) : normalised(name, UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD);
}

std::string foldedForSearch(std::string_view text) {
  constexpr int options = UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
  return isAllAscii(text) ? lowerAscii(text) : normalised(asValidUtf8(text), options);
}

std::size_t countCodePoints(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < text.size(); ++count) {
    nextCodePoint(text, at);
  }
  return count;
}

std::size_t displayWidth(std::string_view text) {
  std::size_t columns = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto codePoint = static_cast<utf8proc_int32_t>(nextCodePoint(text, at));
    columns += codePoint < 0x7f ? 1 : static_cast<std::size_t>(utf8proc_charwidth(codePoint));
  }
  return columns;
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
