#include <fmt/format.h>

#include <functional>
#include <random>

#include "support/text/text.hpp"
#include "tests/end-to-end/installer/installer_fixture.hpp"

namespace skills::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Key;
using ::testing::Not;

using KeptWork = InstallerTest;

TEST_F(KeptWork, APatchThatGoesIsBackedUp) {
  for (const Words& arguments : {Words{"remove", "kit"},
                                 {"patch", "kit", "--remove"},
                                 {"update", "--on-conflict", "theirs"},
                                 {"update", "--force"}}) {
    release({{"alpha/SKILL.md", alpha}});
    ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
    replaceFile(project / ".claude/skills/alpha/SKILL.md", replaceAll(alpha, "Top.", join(arguments, " ")));
    ASSERT_THAT(run({"patch", "kit"}), Succeeds());
    const std::string patch = readFile(project / "skills-patches/kit.patch");
    if (arguments.front() == "update") {
      release({{"alpha/SKILL.md", replaceAll(alpha, "Top.", "Upstream.")}});
    }
    ASSERT_THAT(run(arguments), Succeeds("Backup of skills-patches/kit.patch"));
    EXPECT_THAT(backedUp(), Contains(patch));
    ASSERT_THAT(run({"undo"}), Succeeds());
    EXPECT_EQ(readFile(project / "skills-patches/kit.patch"), patch);
    ASSERT_THAT(run({"remove", "kit"}), Succeeds());
  }
}

TEST_F(KeptWork, AnEditedCommandThatIsOffFollowsAMovedProject) {
  writeFiles(kit, {{"commands/go.md", "---\ndescription: Goes\n---\nGo.\n"}});
  ASSERT_THAT(add({"-a", "claude-code", "--layout", "loose"}), Succeeds());
  const std::string edited = "---\ndescription: Goes\n---\nEdited.\n";
  replaceFile(project / ".claude/commands/go.md", edited);
  ASSERT_THAT(run({"disable", "kit"}), Succeeds());
  const Path moved = root / "moved";
  renamePath(project, moved);
  ASSERT_THAT(runIn(moved, {"enable", "kit"}), Succeeds());
  EXPECT_EQ(readFile(moved / ".claude/commands/go.md"), edited);
  EXPECT_THAT(readFiles(moved), Not(Contains(Key(HasSubstr("disabled")))));
  ASSERT_THAT(runIn(moved, {"undo"}), Succeeds());
  ASSERT_THAT(runIn(moved, {"undo"}), Succeeds());
  EXPECT_EQ(readFile(moved / ".claude/commands/go.md"), edited);
  EXPECT_FALSE(statusOf(project).exists());
}

TEST_F(KeptWork, UndoOfAGlobalChangeOfLayoutGivesEachAgentItsOwnFilesBack) {
  ASSERT_THAT(add({"-g", "-a", "claude-code", "codex", "--layout", "plugin"}), Succeeds());
  writeFiles(home,
             {{".claude/skills/kit/skills/alpha/of-claude", "1"}, {".codex/skills/alpha/of-codex", "2"}});
  Files expected = readFiles(home);
  ASSERT_THAT(add({"-g", "--layout", "loose"}), Succeeds());
  writeFiles(home, {{".claude/skills/alpha/since", "3"}});
  ASSERT_THAT(run({"undo", "-g"}), Succeeds());
  expected[".claude/skills/kit/skills/alpha/since"] = "3";
  EXPECT_EQ(readFiles(home), expected);
}

TEST_F(KeptWork, AGlobalChangeOfLayoutLeavesALocalFileWithItsAgent) {
  ASSERT_THAT(add({"-g", "-a", "claude-code", "codex", "--layout", "loose"}), Succeeds());
  writeFiles(home, {{".claude/skills/alpha/local", "1"}});
  const Files before = readFiles(home);
  ASSERT_THAT(add({"-g", "--layout", "plugin"}), Succeeds());
  EXPECT_EQ(readFile(home / ".claude/skills/kit/skills/alpha/local"), "1");
  EXPECT_FALSE(statusOf(home / ".codex/skills/alpha/local").exists());
  ASSERT_THAT(run({"undo", "-g"}), Succeeds());
  EXPECT_EQ(readFiles(home), before);
}

class LargeMerge : public InstallerTest {
 protected:
  static std::string lines(int count, const std::function<std::string(int)>& line) {
    std::string text;
    for (int index = 0; index < count; ++index) {
      text += line(index) + "\n";
    }
    return text;
  }

  static std::string numbered(const std::string& word, int count) {
    return lines(count, [&](int index) { return fmt::format("{} {}", word, index); });
  }

  /// Lines that each occur many times.
  std::string digits(int count) {
    return lines(count, [&](int) { return std::to_string(random_() % 4); });
  }

  /// The user changes the first line of `middle`, and upstream changes what is around it.
  void expectCleanMerge(const std::string& head, const std::string& middle, const std::string& tail,
                        const std::string& newHead, const std::string& newTail,
                        const std::string& lead = "") const {
    const std::string edited = lead + "Edited.\n" + middle.substr(middle.find('\n') + 1);
    release({{"alpha/SKILL.md", alpha}, {"alpha/data.txt", head + lead + middle + tail}});
    ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
    replaceFile(project / ".claude/skills/alpha/data.txt", head + edited + tail);
    release({{"alpha/SKILL.md", alpha}, {"alpha/data.txt", newHead + lead + middle + newTail}});
    ASSERT_THAT(run({"update"}), Succeeds());
    EXPECT_TRUE(readFile(project / ".claude/skills/alpha/data.txt") == newHead + edited + newTail);
  }

 private:
  std::mt19937 random_{7};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same lines in every run
};

TEST_F(LargeMerge, UpstreamChangesTheFirstLineAndAppendsThousands) {
  expectCleanMerge("First.\n", numbered("after", 50), "", "Changed.\n", numbered("new", 2010),
                   numbered("before", 49));
}

TEST_F(LargeMerge, UpstreamRewritesEveryOtherLineOfALongFile) {
  const auto alternating = [](const std::string& word, const std::string& side) {
    return lines(50'000, [&](int index) {
      return fmt::format("{} {} {}", index % 2 == 0 ? word : "same", side, index);
    });
  };
  expectCleanMerge(alternating("old", "head"), "Middle.\nMore.\n", alternating("old", "tail"),
                   alternating("new", "head"), alternating("new", "tail"));
}

TEST_F(LargeMerge, UpstreamReordersThousandsOfLines) {
  const auto reversed = [](const std::string& word) {
    return lines(3000, [&](int index) { return fmt::format("{} {}", word, 2999 - index); });
  };
  expectCleanMerge(numbered("head", 3000), "Middle.\nMore.\n", numbered("tail", 3000), reversed("head"),
                   reversed("tail"), "Lead.\n");
}

TEST_F(LargeMerge, NoLineIsUnique) {
  expectCleanMerge(digits(9000), digits(500), digits(100), digits(3000), digits(12'000), digits(500));
}

TEST_F(LargeMerge, UpstreamAppendsManyCopiesOfTheFile) {
  const std::string lead = numbered("before", 49);
  const std::string middle = numbered("after", 50);
  expectCleanMerge("First.\n", middle, "", "Changed.\n", lines(30, [&](int) { return lead + middle; }), lead);
}

}  // namespace
}  // namespace skills::test
