#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace skills {

/// A path on this machine, as UTF-8 with single '/' separators on every system, so that its text can be
/// stored and compared. On Windows it may start with "C:/" or "//server/share/". No member looks at the disk.
class Path {
 public:
  Path() = default;
  Path(std::string text);
  Path(std::string_view text) : Path(std::string(text)) {}
  Path(const char* text) : Path(std::string(text)) {}

  const std::string& string() const& { return text_; }
  std::string string() && { return std::move(text_); }
  operator std::string() const { return text_; }

  bool empty() const { return text_.empty(); }
  bool isAbsolute() const { return rootLength() > 0; }
  /// False for a root and for the empty path, where climbing ends.
  bool isBelowRoot() const { return text_.size() > rootLength(); }

  /// A root is its own parent.
  Path parent() const;
  /// Empty after a trailing slash.
  std::string fileName() const;
  /// With its dot. A name that only starts with a dot has none.
  std::string extension() const;
  /// The file name without its extension.
  std::string stem() const;
  Path withExtension(std::string_view extension) const;
  /// Relative, with a drive or a share as its first folders.
  Path withoutRoot() const;
  /// The root, if there is one, and each name. They point into this path.
  std::vector<std::string_view> parts() const;

  /// Without "." and, as far as possible, ".." parts.
  Path normal() const;
  /// The way from `base` to here. Empty if there is none, as between two drives.
  Path relativeTo(const Path& base) const;

  /// An absolute `tail` replaces the path.
  Path& operator/=(const Path& tail);
  friend Path operator/(Path head, const Path& tail) { return std::move(head /= tail); }

  friend bool operator==(const Path& left, const Path& right) { return left.text_ == right.text_; }
  /// Name by name, so that what a folder holds directly follows it.
  friend std::strong_ordering operator<=>(const Path& left, const Path& right) { return left.compare(right); }

 private:
  std::size_t rootLength() const;
  std::size_t fileNameStart() const;
  std::strong_ordering compare(const Path& other) const;

  std::string text_;
};

/// By the paths' text alone. True for `folder` itself too.
bool isWithin(const Path& path, const Path& folder);

/// "file:///a" or "file:///C:/a", with nothing encoded.
std::string fileUrlOf(const Path& path);

}  // namespace skills
