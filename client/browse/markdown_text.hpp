#pragma once

#include <string_view>
#include <vector>

#include "client/ui/styled_text.hpp"

namespace skills {

/// Markdown as styled lines of at most `columns`.
std::vector<StyledText> markdownToLines(std::string_view markdown, std::size_t columns);
/// Wraps `text` after `lead`, and starts each further line with `hanging`, or else with as many spaces.
std::vector<StyledText> wrapAfter(const StyledText& lead, const StyledText& text, std::size_t columns,
                                  const StyledText& hanging = {});

}  // namespace skills
