#pragma once

#include <string>
#include <string_view>

namespace skills {

/// The Markdown below the heading that names `version`, such as "## [1.2.0] - 2026-05-01" or "# v1.2.0".
/// Empty if there is none.
std::string changelogSection(std::string_view changelog, std::string_view version);

}  // namespace skills
