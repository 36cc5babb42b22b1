#pragma once

#include <string>
#include <vector>

#include "client/operations/change.hpp"

namespace skills {

struct RemoveOptions {
  /// Plugins, sources, ids or skills; "*" is all.
  std::vector<std::string> names;
  std::vector<std::string> skills;
  std::vector<std::string> servers;
  /// Empty for all.
  std::vector<std::string> agents;
};

/// Needs neither the network nor the cache. Dependencies go with their last dependant.
void removePlugins(Change& change, const RemoveOptions& options);

}  // namespace skills
