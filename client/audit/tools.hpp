#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/process/process.hpp"

namespace skills::audit {

/// Runs a program that a check relies on, away from the audited folder, so that no settings file there steers
/// it. Empty if it is absent, cannot start, or takes too long.
std::optional<ProcessResult> runTool(std::vector<std::string> arguments, const Environment& environment,
                                     std::string input = {});

}  // namespace skills::audit
