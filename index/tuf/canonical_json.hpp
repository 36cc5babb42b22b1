#pragma once

#include <string>

#include "support/json/json_fwd.hpp"

namespace skills::tuf {

/// The bytes that a signature covers: keys in order, no spaces, and nothing escaped but '"' and '\'. That is
/// not valid JSON once a string holds a line break. Throws `Unverified` for a number that is not whole.
std::string canonicalJson(const Json& value);

}  // namespace skills::tuf
