#include "tests/end-to-end/checkout/checkout_fixture.hpp"

namespace skills::test {
namespace {

/// With the installed files ignored, and with them committed.
class Personal : public CheckoutTest, public ::testing::WithParamInterface<bool> {
 protected:
  Personal() {
    addSkill("one", GetParam() ? "--gitignore" : "-y");
    commitAll(project);
  }

  std::string loadedBy(const std::string& agent, const Path& checkout) const {
    const Json rows = runIn(checkout, {"list", "-a", agent, "--json"}).json();
    return join(mapped(rows, [](const Json& row) { return row.value("name", ""); }), " ");
  }
};

TEST_P(Personal, APluginIsMineInEveryWorktreeAndInNoCommit) {
  givenLine("follow");
  givenLine("add " + upstream + " --local --hooks --mcp gate -a claude-code github-copilot");
  EXPECT_EQ(marks(), first);
  EXPECT_EQ(gitStatus(), "");
  EXPECT_THAT(runLine("list"), Succeeds("only for you"));
  EXPECT_THAT(runLine("verify"), Succeeds());
  git(project, {"worktree", "add", "-q", root / "tree"});
  EXPECT_EQ(runAsAgents(*this, root / "tree"), first);

  givenLine("remove guard --local");
  ASSERT_THAT(runIn(root / "tree", {"install", "--auto"}), Succeeds("removed"));
  EXPECT_EQ(readFiles(root / "tree"), readFiles(project));
  EXPECT_EQ(gitStatus(), "");
}

TEST_P(Personal, ATeamsSkillIsOffForMeAlone) {
  givenLine("follow");
  for (const char* verb : {"disable", "remove"}) {
    givenLine(fmt::format("{} one --local", verb));
    git(project, {"worktree", "add", "-q", root / verb});
    for (const Path& checkout : {project, root / verb}) {
      EXPECT_EQ(loadedBy("claude-code", checkout) + loadedBy("codex", checkout), "") << checkout;
    }
    givenLine("install");
    EXPECT_THAT(runLine("list"), Succeeds("off for you"));
    EXPECT_EQ(gitStatus(), "");
    givenLine("enable one --local");
    EXPECT_EQ(loadedBy("claude-code", project) + loadedBy("codex", project), "oneone");
  }
}

TEST_P(Personal, ATeamsHookStopsForMe) {
  ASSERT_THAT(add("--hooks"), Succeeds());
  commitAll(project);
  givenLine("disable guard --local");
  EXPECT_THAT(marks(), IsEmpty());
  EXPECT_EQ(gitStatus(), "");
  givenLine("enable guard --local");
  EXPECT_THAT(marks(), ElementsAre("hook-1"));
}

TEST_P(Personal, SaysWhatAnAgentHasNoRouteFor) {
  EXPECT_THAT(runLine("add " + upstream + " --local --hooks -a codex"),
              Succeeds("Codex has no personal route"));
  EXPECT_EQ(gitStatus(), "");
  EXPECT_THAT(runLine("add " + pair + " -s two --local"), Exits(3, "the team's"));
  EXPECT_THAT(runLine("add kit --local -g"), Exits(2, "--local"));
}

TEST_P(Personal, TheTeamCanTakeMyPluginOver) {
  givenLine("add kit --local -a codex");
  givenLine("add kit");
  EXPECT_THAT(locked(), Contains("kit 1.0.0"));
  EXPECT_THAT(runLine("list").out, Not(HasSubstr("only for you")));
  EXPECT_THAT(runLine("install --frozen"), Succeeds());
}

INSTANTIATE_TEST_SUITE_P(IgnoredOrNot, Personal, ::testing::Bool());

}  // namespace
}  // namespace skills::test
