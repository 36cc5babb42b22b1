#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/cli/command_spec.hpp"

/// How the parts of a command are spelt, for all that reads or describes a command line.
namespace skills {

/// A command's description with those of its subcommands.
struct CommandTree {
  std::string path;  ///< Such as "skills registry init".
  std::string section;
  CommandSpec spec;
  std::vector<CommandTree> subcommands;
};

/// "-a", "--agent", "--runtime".
std::vector<std::string> spellingsOf(const OptionSpec& option);
/// The option that `word` spells, with or without "=value", or null.
const OptionSpec* findOption(const CommandSpec& spec, std::string_view word);
bool isCalled(const CommandSpec& spec, std::string_view word);
bool isRequired(const PositionalSpec& positional);
bool takesMany(const PositionalSpec& positional);

/// A term, such as "-a, --agent, --runtime AGENT..." or "[NAME...]", and what it means.
struct Definition {
  std::string term;
  std::string meaning;
};
using Definitions = std::vector<Definition>;

/// The meaning is the help, with the allowed values if there are only some.
Definitions definitionsOf(const std::vector<OptionSpec>& options);
Definitions definitionsOf(const std::vector<PositionalSpec>& positionals);
/// "skills registry init DIR --keys KEYDIR [OPTIONS]".
std::string usageOf(const CommandTree& command);
/// The options that every command takes.
std::vector<OptionSpec> commonOptions();

}  // namespace skills
