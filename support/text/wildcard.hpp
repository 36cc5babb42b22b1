#pragma once

#include <string_view>

namespace skills {

/// Whether all of `text` fits `pattern`, in which "*" stands for any run of characters.
bool matchesWildcard(std::string_view pattern, std::string_view text);

}  // namespace skills
