#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/agents/agent_table.hpp"
#include "support/error.hpp"
#include "support/json/json_fwd.hpp"

/// Commands as plain data. The parser, the help, the completions, the man page and the reference all read it.

namespace skills {

class Arguments;
class UserSession;

/// What a shell should offer for a value.
enum class Completion { None, Path, Folder, Agent, AvailablePlugin, InstalledName, Marketplace };

struct OptionSpec {
  enum class Takes {
    Nothing,
    One,
    List,  ///< Repeats, or takes values separated by spaces or commas.
  };

  /// Without dashes. `Arguments` knows the option by this name.
  std::string name;
  char letter = 0;
  Takes takes = Takes::Nothing;
  std::string valueName;
  std::string help;
  /// Further long names.
  std::vector<std::string> aliases;
  /// If not empty, the only values allowed.
  std::vector<std::string> choices;
  Completion completion = Completion::None;
  bool required = false;
  /// For `One`: it may be given again. Unlike a list, it leaves the words after its value alone.
  bool repeats = false;
  /// Accepted, but left out of the help.
  bool hidden = false;
  /// Gives the usual spelling of a value, if there are several.
  std::string (*respell)(std::string_view) = nullptr;
};

struct PositionalSpec {
  enum class Count { One, Optional, Any, AtLeastOne };

  /// In capitals, such as "SOURCE". `Arguments` knows the values by this name.
  std::string name;
  Count count = Count::One;
  std::string help;
  std::vector<std::string> choices;
  Completion completion = Completion::None;
};

struct Example {
  std::string command;  ///< The whole line, starting with "skills ".
  std::string explanation;
};

/// Each is made by one function in `commands/`, and listed in "command_table.cpp". Every command also takes
/// `-C DIR` and `--help`.
struct Command {
  std::string name;
  std::vector<std::string> aliases;
  /// One short line in the imperative, with no full stop.
  std::string summary;
  /// Paragraphs separated by an empty line, not wrapped. Code goes in backquotes.
  std::string description;
  std::vector<PositionalSpec> positionals;
  std::vector<OptionSpec> options;
  std::vector<Example> examples;
  /// Runs, but is left out of the help.
  bool hidden = false;
  /// Ends in failure by throwing an `Error`. With subcommands, it runs when none is named, and may be null.
  ExitCode (*run)(UserSession&, const Arguments&) = nullptr;
  std::vector<Command> subcommands;
  /// What stdout gets when `run` throws under `--json`. The error goes to stderr either way.
  Json (*jsonFailure)(const Error&) = nullptr;
  std::string section;  ///< The heading that it is listed under.
  std::string path;     ///< Such as "skills registry init". `publicPartOf` fills it in.
};

/// These take "name" or, with a letter, "n,name".
OptionSpec flagOption(std::string names, std::string help);
OptionSpec valueOption(std::string names, std::string valueName, std::string help,
                       Completion completion = Completion::None);
OptionSpec neededOption(OptionSpec option);
OptionSpec listOption(std::string names, std::string valueName, std::string help,
                      Completion completion = Completion::None);

OptionSpec hiddenOption(OptionSpec option);
OptionSpec repeatable(OptionSpec option);
/// A positional that takes any number of words.
PositionalSpec anyNumberOf(std::string name, std::string help, Completion completion = Completion::None);

/// "-a", "--agent", "--runtime".
std::vector<std::string> spellingsOf(const OptionSpec& option);
/// The option that `word` spells, with or without "=value", or null.
const OptionSpec* findOption(const Command& spec, std::string_view word);
bool isCalled(const Command& spec, std::string_view word);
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
std::string usageOf(const Command& command);
/// The options that every command takes.
std::vector<OptionSpec> commonOptions();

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
Arguments parseArguments(const Command& spec, std::string_view path, const std::vector<std::string>& words);

}  // namespace skills
