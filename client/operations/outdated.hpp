#pragma once

#include <string>
#include <vector>

#include "client/operations/workspace.hpp"

namespace skills {

struct Freshness {
  enum class Status { Current, Outdated, Revoked, Unknown };

  const Family* family = nullptr;
  Status status = Status::Current;
  /// The newest revision there is, and the newest that the family's range allows. Empty if unknown.
  std::string latest;
  std::string wanted;
  /// Why it was revoked, or why its source could not be asked.
  std::string reason;
};

/// "current", "outdated", "revoked" or "unknown".
std::string_view describe(Freshness::Status status);

/// Asks the sources of `families`, and writes nothing to the scope.
std::vector<Freshness> checkFreshness(Workspace& workspace, const std::vector<const Family*>& families);

}  // namespace skills
