#pragma once

#include "client/agents/scopes.hpp"
#include "client/cli/arguments.hpp"

namespace skills {

/// The scope that `-g` or `--dir` names, else the project's. Throws a `Usage` error outside git.
Scope scopeOf(const Arguments& arguments, const Environment& environment);

}  // namespace skills
