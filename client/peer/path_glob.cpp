#include "client/peer/path_glob.hpp"

#include "support/text/text.hpp"

namespace skills {
namespace {

/// Matches two sequences, going back only to the latest wildcard.
template <typename Sequence, typename Element, typename Fits>
bool matchesSequence(const Sequence& pattern, const Sequence& items, const Element& wildcard, Fits fits) {
  std::size_t position = 0;
  std::size_t afterWildcard = 0;
  std::size_t swallowed = 0;
  for (std::size_t item = 0; item < items.size();) {
    if (position < pattern.size() && pattern[position] == wildcard) {
      afterWildcard = ++position;
      swallowed = item;
    } else if (position < pattern.size() && fits(pattern[position], items[item])) {
      ++position;
      ++item;
    } else if (afterWildcard > 0) {
      position = afterWildcard;
      item = ++swallowed;
    } else {
      return false;
    }
  }
  while (position < pattern.size() && pattern[position] == wildcard) {
    ++position;
  }
  return position == pattern.size();
}

bool matchesPart(std::string_view pattern, std::string_view part) {
  return matchesSequence(pattern, part, '*',
                         [](char wanted, char letter) { return wanted == '?' || wanted == letter; });
}

}  // namespace

bool matchesPathGlob(std::string_view pattern, std::string_view path) {
  return matchesSequence(split(pattern, '/'), split(path, '/'), std::string_view("**"), matchesPart);
}

}  // namespace skills
