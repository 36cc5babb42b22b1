#include "client/ui/styled_text.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace skills {
namespace {

using ::testing::ElementsAre;

std::vector<std::string> plainLines(const std::vector<StyledText>& lines) {
  std::vector<std::string> texts;
  texts.reserve(lines.size());
  for (const auto& line : lines) {
    texts.push_back(line.plain());
  }
  return texts;
}

TEST(StyledText, LetsOutNoEscapeSequenceButItsOwn) {
  const StyledText text = styled(Style::Good, "a\x1b[2Jb\x1b]0;title\x07") + "c\r\x08";
  EXPECT_EQ(text.render(true), "\x1b[32mab\x1b[0mc");
  EXPECT_EQ(text.render(false), "abc");
}

TEST(StyledText, CountsColumnsNotBytes) {
  EXPECT_EQ(StyledText("日本語").width(), 6U);
  EXPECT_EQ(StyledText("cafe\u0301").width(), 4U);
}

TEST(StyledText, ClipsWithoutSplittingAWideCharacter) {
  EXPECT_EQ(StyledText("日本語").clipped(6).plain(), "日本語");
  EXPECT_EQ(StyledText("日本語").clipped(4).plain(), "日…");
  EXPECT_EQ(StyledText("abc").clipped(1).plain(), "…");
  EXPECT_EQ(StyledText("abc").clipped(0).plain(), "");
}

TEST(StyledText, WrapsAtSpacesBreaksAndWideCharacters) {
  EXPECT_THAT(plainLines(StyledText("one two three").wrapped(7)), ElementsAre("one two", "three"));
  EXPECT_THAT(plainLines(StyledText("a\n\n  b").wrapped(7)), ElementsAre("a", "", "  b"));
  EXPECT_THAT(plainLines(StyledText("abcdefgh").wrapped(3)), ElementsAre("abc", "def", "gh"));
  EXPECT_THAT(plainLines(StyledText("go 日本語です").wrapped(7)), ElementsAre("go 日本", "語です"));
  EXPECT_THAT(plainLines(StyledText("日本").wrapped(0)), ElementsAre("日", "本"));
}

TEST(Table, AlignsWideCharactersAndKeepsEachRowOnOneLine) {
  const Table table{.headings = {"NAME", "ABOUT"}, .rows = {{"日本語", "two\nlines"}, {"pdf", ""}}};
  EXPECT_THAT(plainLines(layOut(table, std::nullopt)),
              ElementsAre("NAME    ABOUT", "日本語  two lines", "pdf"));
}

TEST(Table, CutsTheLastColumnOnATerminalOnly) {
  const Table table{.rows = {{"pdf", std::string(100, 'x')}}};
  EXPECT_EQ(layOut(table, 40).front().width(), 40U);
  EXPECT_EQ(layOut(table, std::nullopt).front().width(), 105U);
}

}  // namespace
}  // namespace skills
