#pragma once

#include <string>
#include <vector>

#include "client/operations/workspace.hpp"

/// What the names on a command line refer to among the installed families.
namespace skills {

struct Named {
  const Family* family = nullptr;
  /// Null if the whole family was named.
  const FamilySkill* skill = nullptr;
};

/// An id, a plugin's name or a source names whole families, and wins over a skill of that name. Empty if
/// nothing matches. Throws `Refused` if two plugins have that name.
std::vector<Named> lookUp(const Workspace& workspace, const std::string& name);
std::vector<Named> lookUpSkill(const Workspace& workspace, const std::string& name);
/// As `lookUp`, but throws `notInstalled` where that is empty.
std::vector<Named> requireNamed(const Workspace& workspace, const std::string& name);
/// A `Refused` error that suggests the nearest name.
Error notInstalled(const Workspace& workspace, const std::string& name);
/// "this project", "the global scope", or the `--dir` folder.
std::string describeScope(const Workspace& workspace);
/// What a suggested command needs in order to mean this scope: "", " -g" or " --dir DIR".
std::string scopeFlag(const Workspace& workspace);

}  // namespace skills
