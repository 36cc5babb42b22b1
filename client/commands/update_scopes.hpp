#pragma once

#include <functional>
#include <vector>

#include "client/cli/arguments.hpp"
#include "client/operations/workspace.hpp"

namespace skills {

/// The options that `forEachUpdateScope` reads, besides the positional NAME.
std::vector<OptionSpec> updateScopeOptions();

/// Calls `visit` for each scope that `update` or `outdated` is about, with the families that were named
/// there, or all of them. With no flag that is the project, and the global scope for what the project lacks.
void forEachUpdateScope(Session& session, const Arguments& arguments, Installer::Access access,
                        const std::function<void(Workspace&, const std::vector<const Family*>&)>& visit);

}  // namespace skills
