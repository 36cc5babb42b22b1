#pragma once

#include <string>
#include <vector>

/// Commands as plain data. The parser, the help, the completions, the man page and the reference all read it.
namespace skills {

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
  /// Accepted, but left out of the help.
  bool hidden = false;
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

struct CommandSpec {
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
};

/// These take "name" or, with a letter, "n,name".
OptionSpec flagOption(std::string names, std::string help);
OptionSpec valueOption(std::string names, std::string valueName, std::string help,
                       Completion completion = Completion::None);
OptionSpec listOption(std::string names, std::string valueName, std::string help,
                      Completion completion = Completion::None);

}  // namespace skills
