#pragma once

#include <string_view>

namespace skills {

/// The patterns of npm's workspaces: `*` and `?` within one part of a '/'-separated path, `**` for any number
/// of parts.
bool matchesPathGlob(std::string_view pattern, std::string_view path);

}  // namespace skills
