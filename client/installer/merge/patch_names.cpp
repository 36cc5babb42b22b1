#include "client/installer/merge/patch_names.hpp"

#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {

std::string quotedForPatch(std::string_view name) {
  // No path holds a backslash or a control character.
  return name.find('"') == std::string_view::npos ? std::string(name)
                                                  : '"' + replaceAll(name, "\"", "\\\"") + '"';
}

std::string unquotedFromPatch(std::string_view text) {
  if (text.size() < 2 || !text.starts_with('"') || !text.ends_with('"')) {
    return std::string(text);
  }
  std::string name;
  for (text = text.substr(1, text.size() - 2); !text.empty();) {
    const std::string_view digits = text.substr(1, 3);
    if (text.starts_with('\\') && digits.size() == 3 &&
        digits.find_first_not_of("01234567") == std::string_view::npos) {
      name += static_cast<char>((digits[0] - '0') * 64 + (digits[1] - '0') * 8 + (digits[2] - '0'));
      text.remove_prefix(4);
    } else {
      // Any other escape keeps its backslash, for which the path is then refused.
      text.remove_prefix(text.starts_with("\\\"") ? 1 : 0);
      name += text.front();
      text.remove_prefix(1);
    }
  }
  return name;
}

std::optional<std::string> pathOfBothNames(std::string_view before, std::string_view after) {
  const bool hasNoPrefix = before == after && !before.starts_with("a/") && !before.starts_with("b/");
  if (!hasNoPrefix) {
    before.remove_prefix(before.find('/') + 1);
    after.remove_prefix(after.find('/') + 1);
  }
  return before == after ? std::optional(std::string(after)) : std::nullopt;
}

std::optional<std::string> pathOfGitHeader(std::string_view names) {
  // Two paths with every byte escaped, and their prefixes.
  if (names.size() > 10 * limits::pathBytes.value) {
    return std::nullopt;
  }
  for (std::size_t space = names.find(' '); space != std::string_view::npos;
       space = names.find(' ', space + 1)) {
    if (auto path = pathOfBothNames(unquotedFromPatch(names.substr(0, space)),
                                    unquotedFromPatch(names.substr(space + 1)))) {
      return path;
    }
  }
  return std::nullopt;
}

}  // namespace skills
