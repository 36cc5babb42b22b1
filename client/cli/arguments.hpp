#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/command_spec.hpp"

namespace skills {

/// A parsed command line. Options go by their long name ("dry-run"), positionals by theirs ("SOURCE").
class Arguments {
 public:
  using Values = std::map<std::string, std::vector<std::string>, std::less<>>;

  Arguments() = default;
  explicit Arguments(Values values) : values_(std::move(values)) {}

  bool has(std::string_view name) const;
  std::optional<std::string> value(std::string_view name) const;
  /// For what the spec makes mandatory.
  const std::string& required(std::string_view name) const;
  /// Empty if absent.
  const std::vector<std::string>& values(std::string_view name) const;
  /// Throws a `Usage` error for anything but a whole number above zero.
  std::uint64_t count(std::string_view name, std::uint64_t fallback) const;

 private:
  Values values_;
};

/// Parses the words after the command's name. `path` is how it was called, such as "skills registry init".
/// Throws a `Usage` error, with the nearest name for a misspelt flag.
Arguments parseArguments(const CommandSpec& spec, std::string_view path,
                         const std::vector<std::string>& words);

}  // namespace skills
