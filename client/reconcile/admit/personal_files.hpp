#pragma once

#include <vector>

#include "client/installer/landing.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/model/scope.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// Has the plan list in git's own `info/exclude` the files of `plugins` that hold only for this user. Unlike
/// a `.gitignore`, that outlives a checkout. A line stays as long as its file does.
void keepPersonalFilesOutOfGit(const Scope& scope, const Environment& environment, Landing& landing,
                               const std::vector<const LockedPlugin*>& plugins);
/// Empty outside a repository.
Path excludeFileOf(const Scope& scope);

}  // namespace skills
