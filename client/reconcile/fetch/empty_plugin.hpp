#pragma once

#include "client/parts/published.hpp"
#include "support/error.hpp"

namespace skills {

/// Whether any agent gets something, or will once the user has agreed to its hooks.
bool givesSomething(const PartReading& reading, bool mayGetHooks);
/// Says why not, and what would help.
Error nothingToInstall(const PartReading& reading, bool wasInstalled);

}  // namespace skills
