#pragma once

#include "client/operations/change.hpp"

namespace skills {

/// Adds to the plan what is new and worth a look in `family`, whose files are in the change: mends, risks and
/// paths that will lead nowhere. Throws `Refused` for hidden text, unless the change is forced.
void reviewFamily(Change& change, SourceTree& source, const Family& family);

}  // namespace skills
