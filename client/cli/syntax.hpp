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

/// "-a, --agent, --runtime AGENT...".
std::string labelOf(const OptionSpec& option);
/// "[NAME...]".
std::string labelOf(const PositionalSpec& positional);
/// The help, with the allowed values if there are only some.
std::string explanationOf(const OptionSpec& option);
std::string explanationOf(const PositionalSpec& positional);
/// "skills registry init DIR --keys KEYDIR [OPTIONS]".
std::string usageOf(const CommandTree& command);
/// The options that every command takes.
std::vector<OptionSpec> commonOptions();

}  // namespace skills
