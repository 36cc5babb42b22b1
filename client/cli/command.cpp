#include "client/cli/command.hpp"

#include <fmt/format.h>

#include <utility>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string withChoices(const std::string& help, const std::vector<std::string>& choices) {
  const bool unmentioned = findIf(choices, [&](const std::string& choice) {
                             return help.find(choice) == std::string::npos;
                           }) != nullptr;
  return unmentioned ? fmt::format("{} ({})", help, join(choices, ", ")) : help;
}

}  // namespace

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

OptionSpec neededOption(OptionSpec option) {
  option.required = true;
  return option;
}

OptionSpec listOption(std::string names, std::string valueName, std::string help, Completion completion) {
  OptionSpec option = valueOption(std::move(names), std::move(valueName), std::move(help), completion);
  option.takes = OptionSpec::Takes::List;
  return option;
}

OptionSpec hiddenOption(OptionSpec option) {
  option.hidden = true;
  return option;
}

OptionSpec repeatable(OptionSpec option) {
  option.repeats = true;
  return option;
}

PositionalSpec anyNumberOf(std::string name, std::string help, Completion completion) {
  return {.name = std::move(name),
          .count = PositionalSpec::Count::Any,
          .help = std::move(help),
          .completion = completion};
}

std::vector<std::string> spellingsOf(const OptionSpec& option) {
  std::vector<std::string> spellings;
  if (option.letter != 0) {
    spellings.push_back({'-', option.letter});
  }
  if (!option.name.empty()) {
    spellings.push_back("--" + option.name);
  }
  for (const auto& alias : option.aliases) {
    spellings.push_back("--" + alias);
  }
  return spellings;
}

const OptionSpec* findOption(const Command& spec, std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  return findIf(spec.options, [&](const OptionSpec& option) { return contains(spellingsOf(option), name); });
}

bool isCalled(const Command& spec, std::string_view word) {
  return spec.name == word || contains(spec.aliases, word);
}

bool isRequired(const PositionalSpec& positional) {
  return positional.count == PositionalSpec::Count::One ||
         positional.count == PositionalSpec::Count::AtLeastOne;
}

bool takesMany(const PositionalSpec& positional) {
  return positional.count == PositionalSpec::Count::Any ||
         positional.count == PositionalSpec::Count::AtLeastOne;
}

Definitions definitionsOf(const std::vector<OptionSpec>& options) {
  return mapped(options, [](const OptionSpec& option) {
    std::string term = join(spellingsOf(option), ", ");
    if (option.takes != OptionSpec::Takes::Nothing) {
      term += fmt::format(" {}{}", option.valueName, option.takes == OptionSpec::Takes::List ? "..." : "");
    }
    return Definition{term, withChoices(option.help, option.choices)};
  });
}

Definitions definitionsOf(const std::vector<PositionalSpec>& positionals) {
  return mapped(positionals, [](const PositionalSpec& positional) {
    const std::string name = positional.name + (takesMany(positional) ? "..." : "");
    return Definition{isRequired(positional) ? name : fmt::format("[{}]", name),
                      withChoices(positional.help, positional.choices)};
  });
}

std::string usageOf(const Command& command) {
  std::string usage = command.path + (command.subcommands.empty() ? "" : " COMMAND");
  for (const Definition& positional : definitionsOf(command.positionals)) {
    usage += ' ' + positional.term;
  }
  for (const auto& option : command.options) {
    if (option.required) {
      usage += fmt::format(" --{} {}", option.name, option.valueName);
    }
  }
  return usage + " [OPTIONS]";
}

std::vector<OptionSpec> commonOptions() {
  return {{.letter = 'C',
           .takes = OptionSpec::Takes::One,
           .valueName = "DIR",
           .help = "Run as if started in DIR",
           .completion = Completion::Folder},
          flagOption("h,help", "Show a command's help, and run nothing")};
}

}  // namespace skills
