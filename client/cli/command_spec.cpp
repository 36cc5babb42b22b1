#include "client/cli/command_spec.hpp"

#include <utility>

namespace skills {

OptionSpec flagOption(std::string names, std::string help) {
  const bool hasLetter = names.size() > 2 && names[1] == ',';
  const char letter = hasLetter ? names[0] : '\0';
  return {.name = std::move(names.erase(0, hasLetter ? 2 : 0)), .letter = letter, .help = std::move(help)};
}

OptionSpec valueOption(std::string names, std::string valueName, std::string help, Completion completion) {
  OptionSpec option = flagOption(std::move(names), std::move(help));
  option.takes = OptionSpec::Takes::One;
  option.valueName = std::move(valueName);
  option.completion = completion;
  return option;
}

OptionSpec listOption(std::string names, std::string valueName, std::string help, Completion completion) {
  OptionSpec option = valueOption(std::move(names), std::move(valueName), std::move(help), completion);
  option.takes = OptionSpec::Takes::List;
  return option;
}

}  // namespace skills
