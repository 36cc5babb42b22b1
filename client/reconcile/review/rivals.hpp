#pragma once

#include <optional>
#include <vector>

#include "client/workspace/workspace.hpp"

namespace skills {

/// Something of the same name that Claude Code loads in place of what is installed.
struct Rival {
  Path ours;
  /// Its cause says what wins, and its hint how to end that.
  Error trouble;
};

/// `/plugin`'s install of a name wins over every folder, and the home folder's over a project's. Two skills
/// with the same text are no rivals. `lookUp` gives the files that are about to be installed.
std::vector<Rival> findRivals(Workspace& workspace, const std::vector<const LockedPlugin*>& plugins,
                              const FileLookup& lookUp);

}  // namespace skills
