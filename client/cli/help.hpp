#pragma once

#include <vector>

#include "client/cli/syntax.hpp"
#include "client/ui/styled_text.hpp"

namespace skills {

/// What `--help` shows, wrapped to `columns`.
std::vector<StyledText> helpOf(const CommandTree& command, std::size_t columns);

}  // namespace skills
