#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace skills {

/// The candidate that a file's `key` is, or is most likely a slip for: in case, in number, in how its words
/// are joined, or by a letter or two. Null if there is none.
const std::string* intendedKey(std::string_view key, const std::vector<std::string>& candidates);

}  // namespace skills
