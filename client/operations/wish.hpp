#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/project/family.hpp"

namespace skills {

/// What a command wants of one source, on top of what the family has already. With nothing but a source, it
/// asks for the same choices from the newest release.
struct Wish {
  Source source;
  std::string plugin;
  /// False for a dependency: being asked for is then left as it is.
  bool direct = true;

  bool whole = false;
  std::vector<std::string> skills;
  std::vector<std::string> servers;
  /// For what `whole`, `skills` and `servers` ask for.
  std::vector<std::string> agents;
  bool agentsNamed = false;
  /// From a word for a skill to the folder it gets. "*" stands for the one skill that is asked for.
  std::map<std::string, std::string> renames;

  bool fullDepth = false;
  bool copy = false;
  bool link = false;
};

}  // namespace skills
