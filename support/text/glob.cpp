#include "support/text/glob.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <string>
#include <vector>

#include "support/text/text.hpp"

namespace skills {

// SQLite's matcher, unlike fnmatch, is there on Windows, and does not depend on the locale.
bool matchesGlob(std::string_view pattern, std::string_view text) {
  // It recurses for each '*', and stops at a NUL.
  constexpr std::size_t longestPattern = 4096;
  if (pattern.size() > longestPattern || pattern.find('\0') != pattern.npos || text.find('\0') != text.npos) {
    return false;
  }
  return sqlite3_strglob(replaceAll(pattern, "[!", "[^").c_str(), std::string(text).c_str()) == 0;
}

bool matchesWildcard(std::string_view pattern, std::string_view text) {
  return matchesGlob(replaceAll(replaceAll(pattern, "[", "[[]"), "?", "[?]"), text);
}

bool matchesPathGlob(std::string_view pattern, std::string_view path) {
  const std::vector<std::string_view> parts = split(path, '/');
  // Whether the pattern so far fits the first N parts.
  std::vector<bool> fits(parts.size() + 1);
  fits[0] = true;
  for (const std::string_view wanted : split(pattern, '/')) {
    if (wanted == "**") {
      std::fill(std::find(fits.begin(), fits.end(), true), fits.end(), true);
      continue;
    }
    for (std::size_t count = parts.size(); count > 0; --count) {
      fits[count] = fits[count - 1] && (wanted == parts[count - 1] || matchesGlob(wanted, parts[count - 1]));
    }
    fits[0] = false;
  }
  return fits.back();
}

}  // namespace skills
