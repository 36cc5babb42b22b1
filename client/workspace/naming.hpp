#pragma once

#include <string>
#include <vector>

#include "client/model/locked_plugin.hpp"
#include "client/workspace/part_finder.hpp"
#include "client/workspace/workspace.hpp"
#include "support/error.hpp"

namespace skills {

/// An id, a plugin's name or a source names whole plugins, and wins over a skill of that name. Empty if
/// nothing matches. Throws `Refused` if two plugins have that name.
std::vector<Named> lookUp(const Workspace& workspace, const std::string& name);

/// As `lookUp`, but it takes globs, and gives every part of that name, whatever its kind.
std::vector<Named> lookUpAll(const Workspace& workspace, const std::string& name);
/// As `lookUp` for each of `names`, and the skills of `skills` even where a plugin has that name. Throws
/// `notInstalled` for one that matches nothing.
std::vector<Named> requireNamed(const Workspace& workspace, const std::vector<std::string>& names,
                                const std::vector<std::string>& skills = {});

std::vector<Named> allPlugins(const Workspace& workspace);

/// A `Refused` error that suggests the nearest name.
Error notInstalled(const Workspace& workspace, const std::string& name);
/// "this project", "the global scope", or the `--dir` folder.
std::string describeScope(const Workspace& workspace);
/// What a suggested command needs in order to mean this scope: "", " -g" or " --dir DIR".
std::string scopeFlag(const Workspace& workspace);

}  // namespace skills
