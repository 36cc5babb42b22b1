#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "support/files/files.hpp"

/// Reads JSON logs of any size in little memory, and without parsing most of them.
namespace skills {

/// A text that few lines have. It is looked for by its rarest letter.
class Marker {
 public:
  constexpr Marker(std::string_view text, char rarest) : text_(text), anchor_(text.find(rarest)) {}

  std::size_t find(std::string_view line) const;
  bool isIn(std::string_view line) const { return find(line) != std::string_view::npos; }

 private:
  std::string_view text_;
  std::size_t anchor_;
};

/// The JSON text with only the start of each long string. The text may end anywhere, and go on later.
std::string withStringsCut(std::string_view json);
/// The rest of the JSON string in which `start` lies, with its escapes as they are.
std::string_view restOfString(std::string_view json, std::size_t start);

struct LogLine {
  /// Past a megabyte, its strings are cut. Empty if it is too long even so.
  std::string_view text;
  std::uint64_t offset = 0;
  bool isComplete = true;  ///< A line break follows.
};

/// Calls `visit` for each line from `offset` on, until that returns false. Returns where the first line
/// starts that is not complete, or was not visited.
std::uint64_t readLongLines(const File& file, std::uint64_t offset,
                            const std::function<bool(const LogLine&)>& visit);
/// A whole JSON file, as `withStringsCut` gives it. Empty if it is too long even so.
std::string readWithStringsCut(const File& file);

}  // namespace skills
