#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace skills {

/// A '/'-separated path that cannot leave the folder it is joined to: no leading '/', no empty, "." or ".."
/// part, no backslash, no control character, valid UTF-8. The empty path is that folder itself.
/// Paths compare in byte order.
class RelativePath {
 public:
  RelativePath() = default;

  /// Drops "." parts and repeated or trailing slashes. Empty for anything that breaks the rules above.
  static std::optional<RelativePath> parse(std::string_view text);
  /// As `parse`, but throws an `Unverified` error that names the path.
  static RelativePath require(std::string_view text);

  const std::string& text() const { return text_; }
  bool empty() const { return text_.empty(); }
  std::size_t depth() const;
  std::string_view fileName() const;
  RelativePath parent() const;

  RelativePath operator/(const RelativePath& tail) const;
  /// Throws as `require` does.
  RelativePath operator/(std::string_view tail) const;
  /// Follows a reference that may hold "..", from this folder. Empty if it is absolute or climbs out.
  std::optional<RelativePath> resolve(std::string_view reference) const;

  /// True for `folder` itself too.
  bool isWithin(const RelativePath& folder) const;
  /// What follows `folder`, which must contain this path.
  RelativePath relativeTo(const RelativePath& folder) const;

  auto operator<=>(const RelativePath&) const = default;

 private:
  explicit RelativePath(std::string text) : text_(std::move(text)) {}
  std::string text_;
};

/// Why Windows cannot give a file or a folder this name, as in "it ends in a dot". Empty if it can.
std::optional<std::string> windowsNameProblem(std::string_view name);

}  // namespace skills
