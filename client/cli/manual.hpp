#pragma once

#include <string>
#include <string_view>

#include "client/cli/syntax.hpp"

namespace skills {

/// The command reference, in Markdown.
std::string referenceOf(const CommandTree& program);
/// The page skills(1), in roff.
std::string manPageOf(const CommandTree& program, std::string_view version);

}  // namespace skills
