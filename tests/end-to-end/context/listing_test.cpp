// The expected lists follow what the real agents sent. tests/bench/plugins/lists.py compares with them
// directly.

#include "tests/end-to-end/context/context_fixture.hpp"

namespace skills::test {
namespace {

using Listing = ContextTest;

TEST_F(Listing, ClaudeCodeDescribesWhatFitsInItsOrder) {
  givenLine("add " + manySkills("s", 4) + " -y -a claude-code");
  limitList(2 * 214 + 2 * 8);
  EXPECT_EQ(listedAs("described"), "s-000 s-001");
  EXPECT_EQ(listedAs("named"), "s-002 s-003");
  EXPECT_THAT(runLine("doctor"), Succeeds("with claude-opus-5-6, so its model sees only the name of 2"));

  limitList(2 * 214 + 2 * 8 - 1);
  EXPECT_EQ(listedAs("described"), "s-000");
}

TEST_F(Listing, ClaudeCodePrefersWhatWasUsedLately) {
  givenLine("add " + manySkills("s", 4) + " -y -a claude-code");
  limitList(214 + 3 * 8);
  const auto usedAt = [](int count, int daysAgo) {
    return Json{
        {"usageCount", count},
        {"lastUsedAt", (currentTime() - std::chrono::days(daysAgo)).time_since_epoch().count() * 1000}};
  };
  replaceFile(home / ".claude.json",
              prettyJson({{"skillUsage", {{"s-002", usedAt(10, 0)}, {"s-003", usedAt(19, 7)}}}}));
  EXPECT_EQ(listedAs("described"), "s-002");
  replaceFile(home / ".claude.json",
              prettyJson({{"skillUsage", {{"s-002", usedAt(10, 0)}, {"s-003", usedAt(101, 300)}}}}));
  EXPECT_EQ(listedAs("described"), "s-003");
}

TEST_F(Listing, FollowsTheModelAndTheSettings) {
  givenLine("add " + manySkills("s", 20) + " -y -a claude-code");
  EXPECT_EQ(listedAs("named"), "");
  EXPECT_THAT(runLine("list -a claude-code --model claude-sonnet-4-5"),
              Succeeds("8,000 characters with claude-sonnet-4-5, so its model sees only the name of 13"));
  replaceFile(home / ".claude/settings.json", R"({"model": "claude-sonnet-4-5", "disableBundledSkills": true,
    "skillOverrides": {"s-001": "name-only", "s-002": "user-invocable-only"}})");
  EXPECT_EQ(listedAs("named"), "s-001");
  EXPECT_EQ(listedAs("unlisted"), "s-002");
  EXPECT_THAT(runLine("doctor").out, Not(HasSubstr("over-budget")));
  EXPECT_THAT(runLine("list --model x"), Exits(2, "-a"));
}

TEST_F(Listing, CodexSendsNamesAndDropsTheLast) {
  givenLine("add " + manySkills("s", 4) + " -y -a codex");
  EXPECT_EQ(listedAs("named", "codex"), "s-000 s-001 s-002 s-003");
  EXPECT_THAT(runLine("doctor").out, Not(HasSubstr("over-budget")));
  replaceFile(home / ".codex/config.toml", "[skills]\nmax_context_tokens = 77\n");
  EXPECT_EQ(listedAs("dropped", "codex"), "s-003");
  replaceFile(home / ".codex/config.toml",
              "[features]\nomit_skill_descriptions = false\n[skills]\nmax_context_tokens = 600\n");
  EXPECT_EQ(listedAs("shortened", "codex"), "s-000 s-001 s-002 s-003");
}

TEST_F(Listing, CopilotDescribesTheFirstAndNamesTheNext) {
  givenLine("add " + manySkills("s", 3) + " -y -a github-copilot");
  environment.variables["SKILL_CHAR_BUDGET"] = "606";
  EXPECT_EQ(listedAs("named", "github-copilot"), "s-002");
}

TEST_F(Listing, AddAndInfoSayWhatIsPushedOut) {
  limitList(3 * 214);
  createFolders(home / ".claude");
  EXPECT_THAT(runLine("add " + manySkills("z", 3) + " -y -a claude-code").err, Not(HasSubstr("is full")));
  const std::string more = manySkills("a", 1);
  EXPECT_THAT(runLine("info " + more), Succeeds("2 that had room so far (z-001, z-002)"));
  EXPECT_THAT(runLine("add " + more + " -y --dry-run"), Succeeds("2 that had room so far (z-001, z-002)"));
  givenLine("add " + more + " -y");
  EXPECT_EQ(listedAs("named"), "z-001 z-002");
  const std::string text = runLine("list -a claude-code").out;
  EXPECT_LT(text.find("z-000"), text.find("a-000")) << "the dearer plugin comes first\n" << text;
}

}  // namespace
}  // namespace skills::test
