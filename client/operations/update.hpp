#pragma once

#include <string>
#include <vector>

#include "client/operations/change.hpp"

namespace skills {

struct UpdateOptions {
  /// Ids of families; empty for all.
  std::vector<std::string> families;
  /// Widens each range to the newest release.
  bool latest = false;
};

/// Moves families to the newest release in their range or on their ref. One that cannot be updated does not
/// stop the others: returns why, one error for each.
std::vector<Error> updatePlugins(Change& change, const UpdateOptions& options);

}  // namespace skills
