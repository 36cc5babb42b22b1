#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "client/cli/command.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Arguments parseLine(std::string_view line) {
  OptionSpec agent = listOption("a,agent", "RUNTIME", "");
  agent.aliases = {"runtime"};
  OptionSpec format = valueOption("format", "FORMAT", "");
  format.choices = {"text", "json"};
  const Command spec{
      .name = "add",
      .positionals = {{.name = "SOURCE"}, {.name = "MORE", .count = PositionalSpec::Count::Any}},
      .options = {flagOption("g,global", ""), flagOption("y,yes", ""), agent, valueOption("as", "NAME", ""),
                  valueOption("limit", "N", ""), format}};
  const auto words = split(line, ' ');
  return parseArguments(spec, "skills add", {words.begin(), words.end()});
}

TEST(Parser, ReadsEachSpelling) {
  struct Case {
    std::string line;
    std::string name;
    std::vector<std::string> values;
  };
  const std::vector<Case> cases{
      {"x -a one two", "agent", {"one", "two"}},
      {"x -a one,two, -y --runtime three --agent=one", "agent", {"one", "two", "three"}},
      {"x -ga one", "agent", {"one"}},
      {"x -aone", "agent", {"one"}},
      {"x -a=one", "agent", {"one"}},
      {"x -a *", "agent", {"*"}},
      {"--agent=one x", "SOURCE", {"x"}},
      {"-a one -y x", "SOURCE", {"x"}},
      {"-a one -- x", "SOURCE", {"x"}},
      {"--as a,b x", "as", {"a,b"}},
      {"x --as=a=b", "as", {"a=b"}},
      {"x --as=-y", "as", {"-y"}},
      {"x --as [a,b] -y", "as", {"[a,b]"}},
      {"x -y [a,b] ++ c,d -", "MORE", {"[a,b]", "++", "c,d", "-"}},
      {"x y -g z -- --yes", "MORE", {"y", "z", "--yes"}},
  };
  for (const auto& [line, name, values] : cases) {
    EXPECT_EQ(parseLine(line).values(name), values) << line;
  }
}

TEST(Parser, KnowsWhichFlagsWereGiven) {
  EXPECT_TRUE(parseLine("x -gy").has("yes"));
  EXPECT_TRUE(parseLine("--global x --global").has("global"));
  EXPECT_FALSE(parseLine("x -g").has("yes"));
  EXPECT_FALSE(parseLine("x -g").has("MORE"));
}

TEST(Parser, ExplainsEachMistake) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"x --globl", "has no option --globl; did you mean `--global`?"},
      {"x -global", "did you mean `--global`?"},
      {"x --agnet=one", "has no option --agnet; did you mean `--agent`?"},
      {"x -gz", "has no option -gz"},
      {"x --yes=no", "--yes takes no value"},
      {"x --as", "--as needs a value"},
      {"x --as --yes", "--as needs a value"},
      {"x --as= y", "--as needs a value"},
      {"x -a ,", "--agent needs a value"},
      {"x --as a --as b", "--as was given more than once"},
      {"x --format jsno", "did you mean `json`? choose from text, json"},
      {"x --limit -3", "a whole number above zero, not `-3`"},
      {"x --limit 0", "a whole number above zero"},
      {"-y", "`skills add` needs SOURCE"},
      {"-a one x", "--agent takes every word after it, so put SOURCE first"},
  };
  for (const auto& [line, message] : cases) {
    try {
      parseLine(line).count("limit", 1);
      ADD_FAILURE() << line << " was accepted";
    } catch (const Error& failure) {
      EXPECT_EQ(failure.code(), ExitCode::Usage) << line;
      EXPECT_THAT(failure.what() + ("; " + failure.hint()), ::testing::HasSubstr(message)) << line;
    }
  }
}

}  // namespace
}  // namespace skills
