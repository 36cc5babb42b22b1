#include "client/cli/arguments.hpp"

#include <fmt/format.h>

#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {

bool Arguments::has(std::string_view name) const {
  return values_.contains(name);
}

const std::vector<std::string>& Arguments::values(std::string_view name) const {
  static const std::vector<std::string> none;
  const auto found = values_.find(name);
  return found == values_.end() ? none : found->second;
}

std::optional<std::string> Arguments::value(std::string_view name) const {
  const auto& all = values(name);
  return all.empty() ? std::nullopt : std::optional(all.front());
}

const std::string& Arguments::required(std::string_view name) const {
  return values(name).at(0);
}

std::uint64_t Arguments::count(std::string_view name, std::uint64_t fallback) const {
  const auto text = value(name);
  if (!text) {
    return fallback;
  }
  const std::uint64_t number = parseUnsigned(*text).value_or(0);
  if (number == 0) {
    throw Error(ExitCode::Usage, fmt::format("--{} takes a whole number above zero, not `{}`", name, *text),
                fmt::format("write it like `--{} 10`", name));
  }
  return number;
}

}  // namespace skills
