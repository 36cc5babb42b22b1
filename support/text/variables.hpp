#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "support/files/path.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// `${NAME}` or `${NAME:-fallback}`, as views of the text that holds it.
struct VariableUse {
  std::string_view name;
  std::optional<std::string_view> fallback;
  std::string_view text;  ///< All of it, as written.
};

/// `text` with each variable replaced by what `replacement` returns, which is not expanded again.
std::string replaceVariables(std::string_view text,
                             const std::function<std::string(const VariableUse&)>& replacement);

/// Fills in the variables and the leading "~" of a path such as "${CODEX_HOME:-~/.codex}/skills". A variable
/// counts only if it holds an absolute path. Empty if one with no fallback does not.
std::optional<Path> expandPath(std::string_view pattern, const Environment& environment);

}  // namespace skills
