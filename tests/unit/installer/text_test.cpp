#include <random>

#include "client/installer/merge/merge.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

/// "abc" is three lines.
std::string lines(std::string_view letters) {
  std::string text;
  for (const char letter : letters) {
    text += {letter, '\n'};
  }
  return text;
}

FileTree treeOf(const Files& files) {
  FileTree tree;
  for (const auto& [name, content] : files) {
    const bool executable = name.ends_with('*');
    tree[RelativePath::require(name.substr(0, name.size() - (executable ? 1 : 0)))] = {Blob(content),
                                                                                       executable};
  }
  return tree;
}

std::size_t longestCommonSubsequence(const std::string& left, const std::string& right) {
  std::vector<std::vector<std::size_t>> best(left.size() + 1, std::vector<std::size_t>(right.size() + 1));
  for (std::size_t x = 1; x <= left.size(); ++x) {
    for (std::size_t y = 1; y <= right.size(); ++y) {
      best[x][y] =
          left[x - 1] == right[y - 1] ? best[x - 1][y - 1] + 1 : std::max(best[x - 1][y], best[x][y - 1]);
    }
  }
  return best.back().back();
}

TEST(LineDiff, IsCorrectAndMinimalOnRandomTexts) {
  std::mt19937 random(1);
  const auto randomLetters = [&] {
    std::string letters(random() % 14, ' ');
    std::ranges::generate(letters, [&] { return 'a' + random() % 3; });
    return letters;
  };
  for (int round = 0; round < 3000; ++round) {
    const std::string before = randomLetters();
    const std::string after = randomLetters();
    std::string patched;
    std::size_t position = 0;
    std::size_t kept = before.size();
    for (const DiffHunk& hunk : diffLines(linesWithBreaks(lines(before)), linesWithBreaks(lines(after)))) {
      patched += before.substr(position, hunk.oldBegin - position) +
                 after.substr(hunk.newBegin, hunk.newEnd - hunk.newBegin);
      position = hunk.oldEnd;
      kept -= hunk.oldEnd - hunk.oldBegin;
    }
    ASSERT_EQ(patched + before.substr(position), after) << before;
    ASSERT_EQ(kept, longestCommonSubsequence(before, after)) << before << " " << after;
    ASSERT_EQ(mergeText(lines(before), lines(after), lines(before)).text, lines(after));
    ASSERT_EQ(mergeText(lines(before), lines(before), lines(after)).text, lines(after));
    ASSERT_THAT(mergeText(lines(before), lines(after), lines(after)).conflicts, testing::IsEmpty());
  }
}

TEST(LineDiff, TakesVastlyDifferentTextsAsOneChange) {
  const std::string before = "same\n" + lines(std::string(5000, 'a'));
  const std::string after = "same\n" + lines(std::string(4000, 'b'));
  EXPECT_THAT(diffLines(linesWithBreaks(before), linesWithBreaks(after)),
              testing::ElementsAre(testing::FieldsAre(1, 5001, 1, 4001)));
}

TEST(TextMerge, JoinsIndependentChanges) {
  const std::vector<std::array<const char*, 4>> cases{
      {"abcde", "Xabcde", "abcdeY", "XabcdeY"},   {"abcde", "aXcde", "abYde", "aXYde"},
      {"abcde", "bcde", "abcd", "bcd"},           {"abcde", "aXcdZ", "aXcde", "aXcdZ"},
      {"abcde", "aXXXcde", "abcdYY", "aXXXcdYY"}, {"", "X", "", "X"}};
  for (const auto& [base, local, upstream, merged] : cases) {
    for (const TextMerge& merge : {mergeText(lines(base), lines(local), lines(upstream)),
                                   mergeText(lines(base), lines(upstream), lines(local))}) {
      EXPECT_THAT(merge.conflicts, testing::IsEmpty()) << local;
      EXPECT_EQ(merge.text, lines(merged));
    }
  }
}

TEST(TextMerge, NamesTheLocalLinesOfEachConflict) {
  const auto conflicts = [](const char* base, const char* local, const char* upstream) {
    return mergeText(lines(base), lines(local), lines(upstream)).conflicts;
  };
  using Ranges = std::vector<LineRange>;
  EXPECT_EQ(conflicts("abcde", "NaXXcdZ", "aYcdW"), (Ranges{{3, 4}, {7, 7}}));
  EXPECT_EQ(conflicts("abc", "abcX", "abcY"), (Ranges{{4, 4}}));
  EXPECT_EQ(conflicts("abc", "ac", "aYc"), (Ranges{{2, 2}}));
  EXPECT_EQ(conflicts("abcde", "abXcde", "ae"), (Ranges{{2, 5}}));
  // Joining these would glue two lines together.
  EXPECT_THAT(mergeText("a\nb\n", "a\nX", "a\nb\nc\n").conflicts, testing::SizeIs(1));
}

TEST(TreeMerge, CarriesFilesModesAndTextAcrossLineEndings) {
  const TreeMerge merge = mergeTrees(
      treeOf({{"text", "a\nb\nc\n"}, {"run", "1"}, {"gone", "x"}, {"dropped", "x"}, {"crlf", "a\n"}}),
      treeOf(
          {{"text", "X\r\nb\r\nc\r\n"}, {"run*", "1"}, {"mine", "m"}, {"dropped", "x"}, {"crlf", "a\r\n"}}),
      treeOf({{"text", "a\nb\nY\n"}, {"run", "2"}, {"gone", "x"}, {"new", "n"}, {"crlf", "b\n"}}), "skill");
  EXPECT_THAT(merge.conflicts, testing::IsEmpty());
  EXPECT_TRUE(merge.files ==
              treeOf({{"text", "X\nb\nY\n"}, {"run*", "2"}, {"mine", "m"}, {"new", "n"}, {"crlf", "b\n"}}));
}

TEST(TreeMerge, ReportsEachKindOfConflict) {
  const std::string nul(1, '\0');
  const std::vector<std::tuple<Files, Files, Files, std::string>> cases{
      {{}, {{"f", "1"}}, {{"f", "2"}}, "added both"},
      {{{"f", "0"}}, {}, {{"f", "2"}}, "deleted here"},
      {{{"f", "0"}}, {{"f", "1"}}, {}, "deleted upstream"},
      {{{"f", nul}}, {{"f", nul + "1"}}, {{"f", nul + "2"}}, "binary"},
      {{}, {{"f", "1"}}, {{"f/inner", "2"}}, "in the way"},
      {{}, {{"f/inner", "1"}}, {{"f", "2"}}, "in the way"}};
  for (const auto& [base, local, upstream, reason] : cases) {
    EXPECT_THAT(mergeTrees(treeOf(base), treeOf(local), treeOf(upstream), "skill").conflicts,
                testing::ElementsAre(testing::Field(&EditConflict::reason, testing::HasSubstr(reason))));
  }
}

TEST(UnifiedDiff, IsAPatchThatGitApplies) {
  const Sandbox sandbox;
  const Files before{{"long", lines("abcdefghijklmnopqrstuvwxyz")}, {"gone", "x\n"}, {"tail", "a\nb"}};
  const Files after{{"long", lines("Xabcdfghijklmnopqrst12uvwxy")}, {"new/file", "n\n"}, {"tail", "a\nc"}};
  writeFiles(sandbox.project / "skill", before);
  writeFiles(sandbox.root, {{"patch", unifiedDiff(treeOf(before), treeOf(after), "skill")}});
  sandbox.git(sandbox.project, {"apply", sandbox.root / "patch"});
  EXPECT_EQ(readFiles(sandbox.project / "skill"), after);
}

TEST(UnifiedDiff, SumsUpWhatHasNoLines) {
  const std::string nul(1, '\0');
  EXPECT_EQ(unifiedDiff(treeOf({{"image", nul}, {"run", "x"}, {"same", "a\n"}}),
                        treeOf({{"image", nul + "2"}, {"run*", "x"}, {"same", "a\r\n"}}), "s"),
            "Binary files a/s/image and b/s/image differ\ns/run is now executable\n");
}

}  // namespace
}  // namespace skills::test
