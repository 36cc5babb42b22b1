#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace skills {

/// The name of an installed skill's folder: safe as one part of a path, and never read as a flag.
class SkillName {
 public:
  /// The folder that `npx skills` gives a skill of this name. Empty where nothing is left of it.
  static std::optional<SkillName> slug(std::string_view name);
  /// As `slug`, but short enough for every agent. One that had to be cut ends in a digest of the whole.
  static std::optional<SkillName> shortSlug(std::string_view text);
  /// Takes a folder's name as it is, in any script, if it is safe.
  static std::optional<SkillName> parse(std::string_view folder);

  const std::string& text() const { return text_; }
  auto operator<=>(const SkillName&) const = default;

 private:
  explicit SkillName(std::string text) : text_(std::move(text)) {}
  std::string text_;
};

}  // namespace skills
