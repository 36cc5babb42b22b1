// The part of text.hpp that turns a file that someone typed into UTF-8.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/text/text.hpp"

namespace skills {
namespace {

struct ByteOrderMark {
  std::string_view bytes;
  Encoding encoding;
};
/// The first mark of UTF-32 starts like that of UTF-16, so it comes before it.
constexpr std::array<ByteOrderMark, 4> wideMarks{{{{"\xFF\xFE\0\0", 4}, Encoding::Utf32},
                                                  {{"\0\0\xFE\xFF", 4}, Encoding::Utf32},
                                                  {"\xFF\xFE", Encoding::Utf16},
                                                  {"\xFE\xFF", Encoding::Utf16}}};

/// A malformed unit reads as U+FFFD, and half a unit at the end as nothing.
std::string fromWideText(std::string_view bytes, const ByteOrderMark& mark) {
  const std::size_t width = mark.bytes.size();
  const bool isLittleEndian = mark.bytes.starts_with('\xFF');
  const auto unitAt = [&](std::size_t at) {
    char32_t unit = 0;
    for (std::size_t index = 0; index < width && at + width <= bytes.size(); ++index) {
      unit =
          unit << 8U | static_cast<unsigned char>(bytes[at + (isLittleEndian ? width - 1 - index : index)]);
    }
    return unit;
  };
  std::string text;
  for (std::size_t at = 0; at + width <= bytes.size(); at += width) {
    char32_t codePoint = unitAt(at);
    const bool startsPair = mark.encoding == Encoding::Utf16 && (codePoint & 0xFC00U) == 0xD800;
    if (startsPair && (unitAt(at + width) & 0xFC00U) == 0xDC00) {
      at += width;
      codePoint = 0x10000 + ((codePoint & 0x3FFU) << 10U) + (unitAt(at) & 0x3FFU);
    }
    appendUtf8(text, codePoint);
  }
  return text;
}

}  // namespace

DecodedText decodeText(std::string_view bytes) {
  for (const ByteOrderMark& mark : wideMarks) {
    if (bytes.starts_with(mark.bytes)) {
      return {fromWideText(bytes.substr(mark.bytes.size()), mark), mark.encoding};
    }
  }
  constexpr std::string_view utf8Mark = "\xEF\xBB\xBF";
  const bool hasMark = bytes.starts_with(utf8Mark);
  bytes.remove_prefix(hasMark ? utf8Mark.size() : 0);
  const Encoding declared = hasMark ? Encoding::Utf8WithBom : Encoding::Utf8;
  return {std::string(bytes), isValidUtf8(bytes) ? declared : Encoding::Unknown};
}

std::string encodingFault(std::string_view bytes) {
  const DecodedText text = decodeText(bytes);
  if (text.utf8.find('\0') != std::string::npos) {
    return "it is not UTF-8 text: it holds NUL bytes, as UTF-16 without a byte order mark does";
  }
  if (text.encoding != Encoding::Unknown) {
    return {};
  }
  const auto lines = split(text.utf8, '\n');
  return fmt::format("line {} is not UTF-8",
                     std::ranges::find_if_not(lines, isValidUtf8) - lines.begin() + 1);
}

}  // namespace skills
