#include "registry-schema/skill_name.hpp"

#include "support/digest.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t longestFolderName = 255;

bool isSlugCharacter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '.' ||
         letter == '_';
}

/// JavaScript's lower case of these two letters holds ASCII, and so reaches the peer's folder names.
std::string lowerLikeJavaScript(std::string_view name) {
  return lowerAscii(replaceAll(replaceAll(name, "\u212A", "k"), "\u0130", "i\u0307"));
}

}  // namespace

std::optional<SkillName> SkillName::shortSlug(std::string_view text) {
  constexpr std::size_t longest = 64;
  constexpr std::size_t digits = 6;
  auto whole = slug(text);
  return !whole || whole->text().size() <= longest ? whole
                                                   : slug(whole->text().substr(0, longest - digits - 1) +
                                                          "-" + Digest::of(text).hex().substr(0, digits));
}

std::optional<SkillName> SkillName::slug(std::string_view name) {
  std::string text;
  for (const char letter : lowerLikeJavaScript(name)) {
    if (isSlugCharacter(letter)) {
      text += letter;
    } else if (!text.ends_with('-')) {
      text += '-';
    }
  }
  const std::size_t first = text.find_first_not_of(".-");
  if (first == std::string::npos) {
    return std::nullopt;
  }
  const std::size_t length = text.find_last_not_of(".-") + 1 - first;
  return SkillName(text.substr(first, std::min(length, longestFolderName)));
}

std::optional<SkillName> SkillName::parse(std::string_view folder) {
  const bool safe = !folder.empty() && folder.size() <= longestFolderName && !folder.starts_with('.') &&
                    !folder.starts_with('-') && folder.find_first_of("/\\") == std::string_view::npos &&
                    isValidUtf8(folder) && printableLine(folder) == folder;
  return safe ? std::optional(SkillName(std::string(folder))) : std::nullopt;
}

}  // namespace skills
