#pragma once

#include <string>
#include <vector>

#include "client/audit/audit.hpp"

namespace skills {

/// Takes a plugin through the stages of `add`, from reading it to planning its files, for an empty project
/// and with all of its hooks and servers agreed to. It installs nothing, and looks up no dependency. Without
/// `agents` it is for each agent that takes more than skills and servers.
PluginTrial tryAdding(SourceTree& tree, const Plugin& plugin, std::vector<std::string> agents,
                      const Environment& environment);

}  // namespace skills
