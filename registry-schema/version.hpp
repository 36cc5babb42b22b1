#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace skills {

/// A semantic version. Build metadata is kept, and plays no part in comparisons.
struct Version {
  std::uint64_t majorPart = 0;
  std::uint64_t minorPart = 0;
  std::uint64_t patchPart = 0;
  std::vector<std::string> preRelease;
  std::string build;

  /// Semantic Versioning 2.0.0, with or without a leading "v".
  static std::optional<Version> parse(std::string_view text);

  std::string text() const;
  bool isPreRelease() const { return !preRelease.empty(); }

  std::weak_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }
};

/// An npm-style range: "1.2.3", "^1.2", "~1", ">=1 <2 || 3.x", "1.0 - 1.4", "*" or "".
class VersionRange {
 public:
  /// Every version but pre-releases.
  VersionRange() = default;

  static std::optional<VersionRange> parse(std::string_view text);
  /// As `parse`, but throws a `Usage` error that shows the accepted forms.
  static VersionRange require(std::string_view text);

  /// As in npm, a pre-release only matches where a bound names a pre-release of the same x.y.z.
  bool matches(const Version& version) const;
  /// The version, if the range is just that one.
  std::optional<Version> exact() const;
  /// As written, trimmed.
  const std::string& text() const { return text_; }

  struct Bound {
    enum class Relation { Below, AtMost, Equal, AtLeast, Above };
    Relation relation = Relation::Equal;
    Version version;
  };

 private:
  std::string text_;
  /// A version must be within every bound of any one alternative.
  std::vector<std::vector<Bound>> alternatives_ = std::vector<std::vector<Bound>>(1);
};

}  // namespace skills
