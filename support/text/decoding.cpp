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

struct ByteOrderMark {
  std::string_view bytes;
  const char* name;
  Encoding encoding;
};
/// The first mark of UTF-32 starts like that of UTF-16, so it comes before it.
constexpr std::array<ByteOrderMark, 4> wideMarks{{{{"\xFF\xFE\0\0", 4}, "UTF-32LE", Encoding::Utf32},
                                                  {{"\0\0\xFE\xFF", 4}, "UTF-32BE", Encoding::Utf32},
                                                  {"\xFF\xFE", "UTF-16LE", Encoding::Utf16},
                                                  {"\xFE\xFF", "UTF-16BE", Encoding::Utf16}}};

}  // namespace

DecodedText decodeText(std::string_view bytes) {
  for (const ByteOrderMark& mark : wideMarks) {
    if (bytes.starts_with(mark.bytes)) {
      return {Converter(mark.name, mark.bytes.size()).convert(bytes.substr(mark.bytes.size())),
              mark.encoding};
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
