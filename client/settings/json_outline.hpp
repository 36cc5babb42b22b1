#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace skills {

/// Where a value lies in a JSON text, as byte offsets.
struct JsonSpan {
  std::string key;        ///< Empty for an element and for the root.
  std::size_t start = 0;  ///< Of the key, or of the value if there is none.
  std::size_t valueStart = 0;
  std::size_t end = 0;
  std::optional<std::size_t> comma;  ///< The one that follows.
};

/// Finds values in a JSON text that may have a BOM, comments and trailing commas.
class JsonOutline {
 public:
  explicit JsonOutline(std::string_view text);

  /// The text with all that strict JSON forbids turned to spaces, so lines and columns stay.
  std::string strictText() const;
  bool hasValue() const;

  /// These two need a text whose `strictText` parses.
  JsonSpan root() const;
  std::vector<JsonSpan> childrenOf(const JsonSpan& container) const;

  /// Whether the line break at `position` is what ends a `//` comment.
  bool endsLineComment(std::size_t position) const { return lineCommentEnds_.contains(position); }

 private:
  void blank(std::size_t from, std::size_t to);
  std::size_t skipSpace(std::size_t position) const;
  std::size_t skipString(std::size_t position) const;
  std::size_t skipValue(std::size_t position) const;

  std::string code_;  ///< The text with its BOM and comments turned to spaces.
  std::set<std::size_t> lineCommentEnds_;
};

}  // namespace skills
