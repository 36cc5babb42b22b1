#pragma once

#include <array>
#include <string_view>
#include <variant>
#include <vector>

#include "client/browse/shelf.hpp"
#include "client/operations/preview.hpp"

namespace skills {

enum class PreviewPage { Overview, Text, Files, Versions, Audit };
constexpr std::array<std::string_view, 5> previewPageNames{"About", "SKILL.md", "Files", "Versions", "Audit"};

/// Not read yet, read, or why it cannot be.
using PreviewState = std::variant<std::monostate, PluginPreview, Error>;

std::vector<StyledText> previewLines(const ShelfItem& item, const PreviewState& state, PreviewPage page,
                                     std::size_t columns);

}  // namespace skills
