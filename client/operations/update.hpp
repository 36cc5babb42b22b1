#pragma once

#include <string>
#include <vector>

#include "client/operations/change.hpp"

namespace skills {

struct UpdateOptions {
  /// Ids of families; empty for all.
  std::vector<std::string> families;
  std::vector<std::string> except;
  /// Widens each range to the newest release.
  bool latest = false;
};

/// The family's source, with the range or ref that the project's manifest now asks for.
Source wantedSource(Session& session, const Family& family);

/// Moves families to the newest release in their range or on their ref. One that cannot be updated does not
/// stop the others: returns why, one error for each.
std::vector<Error> updatePlugins(Change& change, const UpdateOptions& options);

}  // namespace skills
