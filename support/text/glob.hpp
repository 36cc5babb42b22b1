#pragma once

#include <string_view>

namespace skills {

/// Whether all of `text` fits a shell's pattern: `*`, `?`, `[a-z]` and `[!a-z]`. Case counts, and '/' is a
/// character like any other.
bool matchesGlob(std::string_view pattern, std::string_view text);
/// As `matchesGlob`, but only `*` is special.
bool matchesWildcard(std::string_view pattern, std::string_view text);
/// As `matchesGlob` for each part of a '/'-separated path. The part `**` stands for any number of parts.
bool matchesPathGlob(std::string_view pattern, std::string_view path);

}  // namespace skills
