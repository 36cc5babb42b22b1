#pragma once

#include "client/installer/scope_context.hpp"

/// A scope's storage is named after its root. These let it follow a root that is moved.
namespace skills {

/// Writes down the root, and the signs by which it is known again under another path.
void noteRoot(const ScopeContext& context);
/// Gives a scope that has no storage the one that it had before it was moved, with the paths in it corrected.
void followMovedRoot(const ScopeContext& context);

}  // namespace skills
