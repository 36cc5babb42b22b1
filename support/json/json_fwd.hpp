#pragma once

#include <nlohmann/json_fwd.hpp>

namespace skills {

/// Objects keep their keys in the order read or written. Finding a key takes linear time, so iterate over
/// large objects. Headers include this file; only source files include "support/json/json.hpp".
using Json = nlohmann::ordered_json;

}  // namespace skills
