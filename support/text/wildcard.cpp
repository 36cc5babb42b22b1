#include "support/text/wildcard.hpp"

#include "support/text/text.hpp"

namespace skills {

bool matchesWildcard(std::string_view pattern, std::string_view text) {
  const auto pieces = split(pattern, '*');
  if (pieces.size() == 1 || !text.starts_with(pieces.front())) {
    return text == pattern;
  }
  text.remove_prefix(pieces.front().size());
  for (std::size_t index = 1; index + 1 < pieces.size(); ++index) {
    const std::size_t found = text.find(pieces[index]);
    if (found == std::string_view::npos) {
      return false;
    }
    text.remove_prefix(found + pieces[index].size());
  }
  return text.ends_with(pieces.back());
}

}  // namespace skills
