#include "client/ui/picker.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/text/text.hpp"

namespace skills {
namespace {

/// Presses each character of `keys`, where Ctrl-N is Down, and returns what was accepted.
std::vector<std::size_t> answer(Picker::Mode mode, std::string_view keys, std::size_t preset = 9) {
  std::vector<Choice> choices{{"docx", "Like pdf, for Word"}, {"pdf", "Reads forms"}, {"表計算", "Sheets"}};
  if (preset < choices.size()) {
    choices[preset].selected = true;
  }
  Picker picker("Which?", choices, mode);
  for (std::size_t position = 0; position < keys.size();) {
    picker.press(keyOfCharacter(nextCodePoint(keys, position)));
  }
  return picker.done() ? picker.chosen() : std::vector<std::size_t>();
}

TEST(Picker, ChoosesMany) {
  const std::vector<std::pair<std::string, std::vector<std::size_t>>> cases{
      {"\r", {0}},                   // With nothing ticked, Enter takes the row under the cursor.
      {" \x0e\x0e\x0e \r", {0, 2}},  // The cursor stops at the end.
      {"PDF\r", {1}},                // A name comes before a mention.
      {"word \x15表 \r", {0, 2}},    // Ticks outlast the filter.
      {"pdf\x01\r", {0, 1}},         // Ctrl-A ticks what is shown.
      {"\x01\x01\x0e\r", {1}},       // A second Ctrl-A unticks.
      {"表\x7fsheets\r", {2}},       // Backspace takes a whole character.
      {"reads-forms\r", {1}},        // A hyphen separates words.
      {"zzz \r", {}},                // Nothing to accept.
      {"zzz\x1b\r", {0}},            // Escape first clears the filter.
  };
  for (const auto& [keys, expected] : cases) {
    EXPECT_EQ(answer(Picker::Mode::Many, keys), expected) << ::testing::PrintToString(keys);
  }
}

TEST(Picker, StartsFromThePreset) {
  EXPECT_THAT(answer(Picker::Mode::Many, " \r", 2), ::testing::ElementsAre(0, 2));
  EXPECT_THAT(answer(Picker::Mode::One, "\r", 1), ::testing::ElementsAre(1));
  EXPECT_THAT(answer(Picker::Mode::One, "\x0e\r", 1), ::testing::ElementsAre(2));
}

TEST(Picker, IsCancelledByEscapeAndCtrlC) {
  EXPECT_THROW(answer(Picker::Mode::Many, "\x1b"), Error);
  EXPECT_THROW(answer(Picker::Mode::One, "pdf\x03"), Error);
}

TEST(Picker, ALongQuestionDoesNotHideTheFilter) {
  Picker picker(std::string(200, '?'), {{"pdf"}}, Picker::Mode::One);
  picker.press(keyOfCharacter('p'));
  EXPECT_THAT(picker.lines({}).front().plain(), ::testing::EndsWith("… p"));
}

TEST(Picker, FitsTheWindowAndKeepsTheCursorInView) {
  std::vector<Choice> choices(100, {"選択肢", std::string(200, 'x')});
  choices.back().label = "last";
  Picker picker("Which?", choices, Picker::Mode::Many);
  picker.press({Key::Kind::End});
  const auto lines = picker.lines({.columns = 30, .rows = 8});
  ASSERT_EQ(lines.size(), 7U);
  EXPECT_THAT(lines[5].plain(), ::testing::StartsWith("> [ ] last"));
  for (const auto& line : lines) {
    EXPECT_LT(line.width(), 30U);
  }
}

}  // namespace
}  // namespace skills
