#include "tests/end-to-end/checkout/checkout_fixture.hpp"

namespace skills::test {
namespace {

class Lean : public CheckoutTest {
 protected:
  Words pathsEndingIn(const std::string& ending) const {
    return filtered(mapped(readFiles(project), [](const auto& file) { return file.first; }),
                    [&](const std::string& path) { return path.ends_with(ending); });
  }

  const std::string big =
      pushed("big", {{".claude-plugin/plugin.json", R"({"name": "big"})"},
                     {"skills/go/SKILL.md", skillText("go", "Read ${CLAUDE_PLUGIN_ROOT}/notes/named.txt.\n")},
                     {"notes/named.txt", "Named.\n"},
                     {"src/other.txt", "Other.\n"},
                     {"src/sample/SKILL.md", skillText("sample")},
                     {".other-tool/unused.txt", "Unused.\n"},
                     {"tests/unused.txt", "Unused.\n"}});
};

TEST_F(Lean, AgentsShareOneCopyAndLoadOnlyDeclaredSkills) {
  givenLine("add " + big + " --layout plugin -a claude-code codex opencode");
  EXPECT_THAT(pathsEndingIn("named.txt"), ElementsAre(".claude/skills/big/notes/named.txt"));
  EXPECT_THAT(readFile(project / ".agents/skills/go/SKILL.md"), HasSubstr("is at `.claude/skills/big`"));
  EXPECT_THAT(pathsEndingIn("unused.txt"), IsEmpty());
  EXPECT_THAT(pathsEndingIn("SKILL.md"), Each(HasSubstr("/go/")));
}

TEST_F(Lean, OtherAgentsGetOnlyWhatTheirPartsName) {
  givenLine("add " + big + " --layout plugin -a claude-code codex");
  givenLine("remove big -a claude-code");
  EXPECT_THAT(pathsEndingIn(".txt"), ElementsAre(".agents/packages/big/notes/named.txt"));
  EXPECT_THAT(runLine("verify"), Succeeds());
}

TEST_F(Lean, SoDoesALooseSkill) {
  givenLine("add " + big + " -s go -a codex");
  EXPECT_THAT(pathsEndingIn(".txt"), ElementsAre(".agents/packages/big/notes/named.txt"));
}

TEST_F(Lean, APluginThatRunsSomethingKeepsAllItsFiles) {
  release(guardFiles("1", {{"tests/data.txt", "Data.\n"}}));
  addAgreed();
  EXPECT_THAT(pathsEndingIn("data.txt"), ElementsAre(".claude/skills/guard/tests/data.txt"));
  commitAll(project);
  EXPECT_THAT(execute(project, {"git", "grep", "-l", project}), Exits(1));
}

TEST_F(Lean, ACommitThatTouchesNoPluginLeavesTheLock) {
  Files files{
      {".claude-plugin/marketplace.json", R"({"name": "shop", "plugins": [{"name": "p", "source": "./p"}]})"},
      {"p/skills/s/SKILL.md", skillText("s")}};
  givenLine("marketplace add " + pushed("shop", files));
  givenLine("add p@shop -a codex");
  commitAll(project);
  files["README.md"] = "New.\n";
  pushed("shop", files);
  EXPECT_THAT(runLine("update"), Succeeds("Nothing to change"));
  EXPECT_EQ(gitStatus(), "");
}

TEST_F(Lean, APlanIsShortAndLeadsWithWhatRuns) {
  const std::string plan =
      runLine(fmt::format("add {} {} --layout plugin --hooks -y -a claude-code", big, upstream)).out;
  ASSERT_NE(plan, "");
  EXPECT_THAT(splitLines(plan).front(), HasSubstr("Add " + upstream));
  EXPECT_LE(splitLines(plan).size(), 11U) << plan;
}

TEST_F(Lean, AnAuditCountsEachSkillOnce) {
  writeFiles(project, {{".claude/skills/own/SKILL.md", skillText("own")}});
  givenLine("add " + big + " --layout plugin -a claude-code codex windsurf");
  addSkill("one");
  EXPECT_THAT(runLine("audit").out, HasSubstr("3 skills (1 of your own, 2 installed)"));
  replaceIn(project / ".claude/skills/one/SKILL.md", "top", "edited");
  EXPECT_EQ(runLine("audit --json").json()["skills"].size(), 4U);
}

}  // namespace
}  // namespace skills::test
