#pragma once

#include <string>
#include <vector>

#include "client/operations/change.hpp"

namespace skills {

struct AddOptions {
  std::vector<Source> sources;
  /// Names, folders or paths; "*" is all.
  std::vector<std::string> skills;
  std::vector<std::string> plugins;
  std::vector<std::string> servers;
  std::vector<std::string> agents;
  std::string as;
  bool copy = false;
  bool fullDepth = false;
  bool link = false;
};

struct Added {
  /// The ids of the families that were asked for, without their dependencies.
  std::vector<std::string> families;
  /// Members of `AddOptions::skills` that no source has. At least one other matched.
  std::vector<std::string> unmatched;
};

/// Resolves and reads the sources and their dependencies. Puts choices to the user if the session may ask.
Added addPlugins(Change& change, const AddOptions& options);

}  // namespace skills
