#include "client/commands/command_table.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "support/collections.hpp"

namespace skills {
namespace {

void forEachCommand(const CommandTree& command, const std::function<void(const CommandTree&)>& check) {
  SCOPED_TRACE(command.path);
  check(command);
  for (const auto& subcommand : command.subcommands) {
    forEachCommand(subcommand, check);
  }
}

/// The words of a simple shell command, up to a pipe or a redirection.
std::vector<std::string> shellWords(std::string_view line) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char character : line) {
    if (quote == 0 && (character == '|' || character == '>' || character == '&')) {
      break;
    }
    if (character == quote || (quote == 0 && (character == '\'' || character == '"'))) {
      quote = quote == 0 ? character : '\0';
    } else if (character == ' ' && quote == 0) {
      words.emplace_back();
    } else {
      words.back() += character;
    }
  }
  std::erase(words, "");
  return words;
}

TEST(CommandTable, EverythingIsExplained) {
  forEachCommand(publicTreeOf(programCommand()), [](const CommandTree& command) {
    EXPECT_NE(command.spec.summary, "");
    EXPECT_TRUE(!command.spec.examples.empty() || !command.subcommands.empty()) << "it has no example";
    EXPECT_THAT(command.spec.options,
                ::testing::Each(::testing::Field(&OptionSpec::help, ::testing::Ne(""))));
    EXPECT_THAT(command.spec.positionals,
                ::testing::Each(::testing::Field(&PositionalSpec::help, ::testing::Ne(""))));
  });
}

TEST(CommandTable, NoNameHasTwoMeanings) {
  forEachCommand(publicTreeOf(programCommand()), [](const CommandTree& command) {
    std::vector<std::string> names{"-C", "-h", "--help", "help"};
    for (const auto& option : command.spec.options) {
      append(names, spellingsOf(option));
    }
    for (const auto& subcommand : command.subcommands) {
      names.push_back(subcommand.spec.name);
      append(names, subcommand.spec.aliases);
    }
    EXPECT_THAT(names, ::testing::UnorderedElementsAreArray(std::set(names.begin(), names.end())));
  });
}

TEST(CommandTable, EveryExampleParses) {
  const CommandTree program = publicTreeOf(programCommand());
  forEachCommand(program, [&](const CommandTree& owner) {
    for (const auto& example : owner.spec.examples) {
      auto words = shellWords(std::string_view(example.command).substr(example.command.find("skills ") + 7));
      const CommandTree* command = &program;
      while (const CommandTree* next = findIf(command->subcommands, [&](const CommandTree& one) {
               return !words.empty() && isCalled(one.spec, words.front());
             })) {
        command = next;
        words.erase(words.begin());
      }
      EXPECT_NO_THROW(parseArguments(command->spec, command->path, words)) << example.command;
    }
  });
}

}  // namespace
}  // namespace skills
