#include "support/text/variables.hpp"

namespace skills {
namespace {

VariableUse parseVariable(std::string_view text) {
  const std::string_view inside = text.substr(2, text.size() - 3);
  const std::size_t divide = inside.find(":-");
  return {.name = inside.substr(0, divide),
          .fallback = divide == inside.npos ? std::nullopt : std::optional(inside.substr(divide + 2)),
          .text = text};
}

std::string expandHome(std::string_view path, const Environment& environment) {
  if (path == "~") {
    return environment.home().string();
  }
  return path.starts_with("~/") ? (environment.home() / path.substr(2)).string() : std::string(path);
}

}  // namespace

std::string replaceVariables(std::string_view text,
                             const std::function<std::string(const VariableUse&)>& replacement) {
  std::string result;
  while (true) {
    const std::size_t open = text.find("${");
    const std::size_t close = text.find('}', open);
    if (close == text.npos) {
      return result.append(text);
    }
    result.append(text.substr(0, open))
        .append(replacement(parseVariable(text.substr(open, close + 1 - open))));
    text.remove_prefix(close + 1);
  }
}

std::optional<Path> expandPath(std::string_view pattern, const Environment& environment) {
  bool complete = true;
  const std::string expanded = replaceVariables(pattern, [&](const VariableUse& variable) {
    const auto value = environment.absolutePath(variable.name);
    complete = complete && (value || variable.fallback);
    return value ? value->string() : std::string(variable.fallback.value_or(""));
  });
  if (!complete) {
    return std::nullopt;
  }
  return expandHome(expanded, environment);
}

}  // namespace skills
