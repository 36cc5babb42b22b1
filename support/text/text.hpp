#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace skills {

std::string_view trim(std::string_view text);
std::string lowerAscii(std::string_view text);
bool equalsIgnoringCase(std::string_view left, std::string_view right);
/// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Lines without their LF or CRLF. A final line break starts no further line.
std::vector<std::string_view> splitLines(std::string_view text);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
std::string replaceAll(std::string_view text, std::string_view from, std::string_view to);
std::optional<std::uint64_t> parseUnsigned(std::string_view text);

bool isValidUtf8(std::string_view text);
/// With U+FFFD for each malformed byte.
std::string asValidUtf8(std::string_view text);
/// Reads the code point at `position` and moves past it. A malformed byte reads as U+FFFD.
char32_t nextCodePoint(std::string_view text, std::size_t& position);
void appendUtf8(std::string& text, char32_t codePoint);
std::size_t countCodePoints(std::string_view text);
/// In terminal columns: a wide character counts two, an accent none.
std::size_t displayWidth(std::string_view text);

/// In Unicode's form NFC. Malformed text stays as it is.
std::string composed(std::string_view text);
/// What a disk that ignores case and Unicode form takes a name to be.
std::string caseBlindName(std::string_view name);
/// Folds case and width, and composes characters, so that text compares as people read it.
std::string foldedForSearch(std::string_view text);

/// `Unknown` is for bytes that are not UTF-8, and could be in any code page.
enum class Encoding { Utf8, Utf8WithBom, Utf16, Utf32, Unknown };
struct DecodedText {
  std::string utf8;
  Encoding encoding = Encoding::Utf8;
};
/// Reads UTF-8, or what a byte order mark declares, and drops the mark. Nothing is guessed: other bytes stay
/// as they are, so the result need not be valid UTF-8.
DecodedText decodeText(std::string_view bytes);
/// Why `decodeText` gives no sound text for a file, such as "line 3 is not UTF-8". Empty if it does.
std::string encodingFault(std::string_view bytes);

/// Makes outside text safe for a terminal: escape sequences, control characters and direction overrides go.
/// Line breaks and tabs stay.
std::string printable(std::string_view text);
/// As `printable`, on one trimmed line.
std::string printableLine(std::string_view text);
/// At most `limit` code points, ending in "…" when cut.
std::string shorten(std::string_view text, std::size_t limit);
/// One shell word, for commands that a hint invites people to copy.
std::string shellQuote(std::string_view word);

/// "1 skill", "4 skills".
std::string countOf(std::size_t count, std::string_view noun);
/// At most `limit` of the items: "a, b and 3 more".
std::string foldedList(std::vector<std::string> items, std::size_t limit);
/// "512 B", "1.4 MiB".
std::string formatBytes(std::uint64_t bytes);

/// Edits that turn one text into the other; swapping two neighbours is one edit.
std::size_t editDistance(std::string_view left, std::string_view right);
/// "did you mean `x`? " for the candidate nearest to a mistyped word, or "" if none is near.
std::string didYouMean(std::string_view word, const std::vector<std::string>& candidates);

std::string percentEncode(std::string_view text);
std::string percentDecode(std::string_view text);

}  // namespace skills
