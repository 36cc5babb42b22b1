#pragma once

#include <string>
#include <vector>

#include "client/operations/change.hpp"

namespace skills {

struct SyncOptions {
  std::vector<std::string> agents;
  /// Globs over "package" or "package#skill".
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  bool copy = false;
  bool workspaces = false;
  bool cleanUp = true;
  bool remote = true;
};

/// Makes the families that sync keeps match the project's package.json, and touches no other skill. Returns
/// false if a source could not be read: what came from it stays as it is.
bool syncPackages(Change& change, const SyncOptions& options);

}  // namespace skills
