#pragma once

#include <optional>

#include "client/model/scope.hpp"
#include "support/files/files.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// The nearest folder, from the working folder up to the git root, that holds a manifest or a lock of
/// `npx skills`; else the git root. Empty outside git.
std::optional<Scope> findProjectScope(const Environment& environment);
/// Throws a `Usage` error outside git.
Scope requireProjectScope(const Environment& environment);
Scope globalScope(const Environment& environment);
Scope directoryScope(const Environment& environment, const fs::path& folder);

}  // namespace skills
