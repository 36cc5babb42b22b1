#pragma once

#include <string>
#include <string_view>

namespace skills {

std::string toBase64(std::string_view bytes);
/// As lenient as Node.js: it also reads the alphabet for URLs, needs no padding, and skips other characters.
std::string fromBase64(std::string_view text);

}  // namespace skills
