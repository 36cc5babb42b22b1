// The part of text.hpp that turns a file that someone typed into UTF-8.
#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// From one encoding to UTF-8.
class Converter {
 public:
  Converter(const char* encoding, std::size_t unitBytes)
      : handle_(::iconv_open("UTF-8", encoding)), unitBytes_(unitBytes) {
    if (reinterpret_cast<std::intptr_t>(handle_) == -1) {
      throw Error(ExitCode::Failed, fmt::format("this system cannot read text in {}", encoding),
                  "save the file as UTF-8");
    }
  }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() { ::iconv_close(handle_); }

  /// A malformed unit reads as U+FFFD.
  std::string convert(std::string_view bytes) {
    constexpr std::string_view malformed = "\uFFFD";
    std::string text(bytes.size() * malformed.size(), '\0');
    char* input = const_cast<char*>(bytes.data());
    char* output = text.data();
    std::size_t inputLeft = bytes.size() - bytes.size() % unitBytes_;
    std::size_t outputLeft = text.size();
    while (inputLeft > 0 && ::iconv(handle_, &input, &inputLeft, &output, &outputLeft) == SIZE_MAX) {
      output = std::ranges::copy(malformed, output).out;
      outputLeft -= malformed.size();
      input += unitBytes_;
      inputLeft -= unitBytes_;
    }
    text.resize(text.size() - outputLeft);
    return text;
  }

 private:
  iconv_t handle_;
  std::size_t unitBytes_;
};

/// How a file in UTF-16 starts: with its byte order mark, or with two ASCII characters, written "x" here.
struct Utf16Start {
  std::string_view bytes;
  const char* encoding;
  std::size_t markBytes;
};
constexpr std::array<Utf16Start, 4> utf16Starts{{{"\xFF\xFE", "UTF-16LE", 2},
                                                 {"\xFE\xFF", "UTF-16BE", 2},
                                                 {{"x\0x\0", 4}, "UTF-16LE", 0},
                                                 {{"\0x\0x", 4}, "UTF-16BE", 0}}};

bool fitsByte(char wanted, char byte) {
  return wanted == 'x' ? byte != '\0' : wanted == byte;
}

/// Sound UTF-8 sequences are kept, since text pasted from one encoding into a file of the other is common.
std::string fromWindows1252(std::string_view bytes) {
  Converter converter("CP1252", 1);
  std::string text;
  for (std::size_t at = 0; at < bytes.size();) {
    const std::size_t start = at;
    nextCodePoint(bytes, at);
    const std::string_view character = bytes.substr(start, at - start);
    text += isValidUtf8(character) ? std::string(character) : converter.convert(character);
  }
  return text;
}

}  // namespace

// The rules are fixed, since a lock holds the digest of the result. Libraries that guess an encoding misread
// some sound UTF-8 and Windows-1252 files, and may guess otherwise in their next version.
DecodedText decodeText(std::string_view bytes) {
  for (const Utf16Start& start : utf16Starts) {
    if (std::ranges::equal(start.bytes, bytes.substr(0, start.bytes.size()), fitsByte)) {
      return {Converter(start.encoding, 2).convert(bytes.substr(start.markBytes)), Encoding::Utf16};
    }
  }
  const bool hasBom = bytes.starts_with("\xEF\xBB\xBF");
  bytes.remove_prefix(hasBom ? 3 : 0);
  if (!isValidUtf8(bytes)) {
    return {fromWindows1252(bytes), Encoding::Windows1252};
  }
  return {std::string(bytes), hasBom ? Encoding::Utf8WithBom : Encoding::Utf8};
}

}  // namespace skills
