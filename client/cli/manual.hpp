#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/cli/command.hpp"
#include "client/ui/styled_text.hpp"

namespace skills {

/// What `--help` shows, wrapped to `columns`.
std::vector<StyledText> helpOf(const Command& command, std::size_t columns);

/// The command reference, in Markdown.
std::string referenceOf(const Command& program);
/// The page skills(1), in roff.
std::string manPageOf(const Command& program, std::string_view version);

}  // namespace skills
