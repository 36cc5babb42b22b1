#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "client/commands/command.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

void forEachCommand(const Command& command, const std::function<void(const Command&)>& check) {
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
  forEachCommand(publicPartOf(programCommand()), [](const Command& command) {
    EXPECT_NE(command.summary, "");
    EXPECT_TRUE(!command.examples.empty() || !command.subcommands.empty()) << "it has no example";
    EXPECT_THAT(command.options, ::testing::Each(::testing::Field(&OptionSpec::help, ::testing::Ne(""))));
    EXPECT_THAT(command.positionals,
                ::testing::Each(::testing::Field(&PositionalSpec::help, ::testing::Ne(""))));
  });
}

TEST(CommandTable, NoNameHasTwoMeanings) {
  forEachCommand(publicPartOf(programCommand()), [](const Command& command) {
    std::vector<std::string> names{"-C", "-h", "--help", "help"};
    for (const auto& option : command.options) {
      append(names, spellingsOf(option));
    }
    for (const auto& subcommand : command.subcommands) {
      names.push_back(subcommand.name);
      append(names, subcommand.aliases);
    }
    EXPECT_THAT(names, ::testing::UnorderedElementsAreArray(std::set(names.begin(), names.end())));
  });
}

TEST(CommandTable, EveryExampleParses) {
  const Command program = publicPartOf(programCommand());
  forEachCommand(program, [&](const Command& owner) {
    for (const auto& example : owner.examples) {
      auto words = shellWords(std::string_view(example.command).substr(example.command.find("skills ") + 7));
      const Command* command = &program;
      while (const Command* next = findIf(command->subcommands, [&](const Command& one) {
               return !words.empty() && isCalled(one, words.front());
             })) {
        command = next;
        words.erase(words.begin());
      }
      EXPECT_NO_THROW(parseArguments(*command, command->path, words)) << example.command;
    }
  });
}

}  // namespace
}  // namespace skills
