#include "support/text/typos.hpp"

#include <algorithm>

#include "support/text/text.hpp"

namespace skills {
namespace {

/// What the ways to write one key share: "allowed_source" and "AllowedSources" both give "allowedsource".
std::string keyStemOf(std::string_view key) {
  std::string stem = lowerAscii(key);
  std::erase_if(stem, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  if (stem.ends_with("ies")) {
    stem.replace(stem.size() - 3, 3, "y");
  } else if (stem.ends_with('s')) {
    stem.pop_back();
  }
  return stem;
}

}  // namespace

const std::string* intendedKey(std::string_view key, const std::vector<std::string>& candidates) {
  // "x-" is the usual mark of another tool's key.
  if (key.starts_with("x-")) {
    return nullptr;
  }
  constexpr std::size_t longKey = 8;
  const std::string stem = keyStemOf(key);
  const std::string* nearest = nullptr;
  std::size_t toBeat = (stem.size() < longKey ? 1 : 2) + 1;
  for (const std::string& candidate : candidates) {
    // A slip in the ending, as in "pluginss" or "agenst", hides the plural from `keyStemOf`.
    const std::size_t distance =
        std::min(editDistance(stem, keyStemOf(candidate)), editDistance(key, candidate));
    if (distance < toBeat) {
      toBeat = distance;
      nearest = &candidate;
    }
  }
  return nearest;
}

}  // namespace skills
