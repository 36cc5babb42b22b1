#include "support/json/json.hpp"
#include "tests/end-to-end/sources/remotes.hpp"
#include "tests/harness/terminal_session.hpp"

namespace skills::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

/// Two of the well-known sources, in the shapes that they have.
class FirstMinutes : public RemotesTest {
 protected:
  FirstMinutes() {
    push(
        "anthropics/skills",
        below("skills", skillsNamed({"pdf", "docx"})) +
            Files{
                {".claude-plugin/marketplace.json",
                 R"({"name": "anthropic", "plugins": [{"name": "documents", "source": "./", "skills": ["./skills/pdf", "./skills/docx"]}]})"}});
    push("vercel-labs/agent-skills", below("skills", skillsNamed({"react-practices", "deploy"})) +
                                         Files{{"commands/unrelated.md", "Of no skill.\n"}});
  }
};

class FirstMinutesOnATerminal : public FirstMinutes {
 protected:
  void SetUp() override {
    if (!TerminalSession::available()) {
      GTEST_SKIP() << "tmux is not installed";
    }
  }
};

TEST_F(FirstMinutes, ThreeCommandsLeadToASkill) {
  EXPECT_THAT(run({"search", "react"}),
              Succeeds("`skills marketplace add SOURCE`:\n  vercel-labs/agent-skills"));
  EXPECT_FALSE(isReachable(environment.cacheFolder() / "git")) << "nothing was contacted";
  EXPECT_THAT(run({"marketplace", "add", "vercel-labs/agent-skills"}), Succeeds("\n  react-practices"));
  ASSERT_THAT(run({"add", "react-practices", "-a", "claude", "gemini"}), Succeeds("Gemini CLI"));

  EXPECT_THAT(run({"search", "pdf"}),
              AllOf(Succeeds(":\n  anthropics/skills"), Not(Succeeds("vercel-labs/agent-skills"))));
  EXPECT_THAT(run({"marketplace", "add", "anthropics/skills"}), Succeeds("documents: pdf, docx"));
  ASSERT_THAT(add({"documents", "-s", "pdf"}), Succeeds());
  EXPECT_EQ(installed(), skillsNamed({"pdf", "react-practices"}));
  EXPECT_EQ(restored(false), installed());
  EXPECT_FALSE(isReachable(project / ".claude/commands"));
}

TEST_F(FirstMinutes, AFolderOfSkillsIsAMarketplace) {
  writeFiles(root / "mine", skillsNamed({"a", "b"}));
  ASSERT_THAT(run({"marketplace", "add", "../mine"}), Succeeds("Added mine"));
  ASSERT_THAT(add({"a@mine"}), Succeeds());
  writeFiles(root / "mine", skillsNamed({"a", "c"}, "New.\n"));
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), skillsNamed({"a"}, "New.\n"));
  EXPECT_THAT(run({"info", "c"}), Succeeds("c@mine"));
}

TEST_F(FirstMinutes, SearchShowsWhatMatched) {
  ASSERT_THAT(run({"marketplace", "add", "anthropics/skills"}), Succeeds());
  EXPECT_THAT(run({"search", "docx"}).out, ::testing::ContainsRegex("documents@anthropic # +- +2 +docx"));
  EXPECT_EQ(run({"search", "docx", "--json"}).json().at(0).at("matched"), Json::array({"docx"}));
}

TEST_F(FirstMinutes, AFailedAddNamesOnlyWhatPolicyAllows) {
  EXPECT_THAT(add({"pdf"}), Exits(3, "anthropics/skills"));
  replaceFile(root / "policy.json", R"({"allowedSources": ["starter", "https://github.com/obra"]})");
  environment.variables["SKILLS_POLICY"] = root / "policy.json";
  EXPECT_THAT(add({"pdf"}), AllOf(Exits(3, "obra/superpowers"), Not(Exits(3, "anthropics"))));
}

TEST_F(FirstMinutesOnATerminal, OneTickAddsAMarketplaceAndItsSkillIsOffered) {
  const TerminalSession terminal(*this, {"add", "pdf", "-a", "claude"});
  terminal.waitFor("Add well-known marketplaces");
  EXPECT_FALSE(isReachable(environment.cacheFolder() / "git"));
  terminal.press({"Space", "Enter"});
  terminal.waitFor("`pdf` is a skill of documents@anthropic");
  terminal.press({"Enter"});
  terminal.waitFor("Have git ignore");
  terminal.type("n\n");
  terminal.waitFor("Go ahead?");
  terminal.press({"Enter"});
  terminal.waitFor("skills follow");
  terminal.type("n\n");
  EXPECT_THAT(terminal.finish(), Succeeds());
  EXPECT_EQ(installed(), skillsNamed({"pdf"}));
}

TEST_F(FirstMinutesOnATerminal, SearchGoesOnAfterATickAndEndsOnEscape) {
  {
    const TerminalSession terminal(*this, {"search", "react"});
    terminal.waitFor("Add well-known marketplaces");
    terminal.press({"Escape"});
    EXPECT_THAT(terminal.finish(), Succeeds());
  }
  const TerminalSession terminal(*this, {"search", "react"});
  terminal.waitFor("Add well-known marketplaces");
  terminal.press({"Space", "Enter"});
  EXPECT_THAT(terminal.finish(), Succeeds("react-practices@vercel-labs-agent-skills"));
}

TEST_F(FirstMinutesOnATerminal, AnEmptyBrowseOffersThemToo) {
  const TerminalSession terminal(*this, {"browse", "pdf"}, {140, 30});
  terminal.waitFor("or press Enter");
  terminal.press({"Enter"});
  terminal.waitFor("Add well-known marketplaces");
  terminal.press({"Space", "Enter"});
  terminal.waitFor("documents · pdf");

  ASSERT_THAT(run({"marketplace", "add", "anthropics/skills", "--name", "twin"}), Succeeds());
  const TerminalSession again(*this, {"browse", "pdf"}, {140, 30});
  EXPECT_THAT(again.waitFor("documents@twin"), HasSubstr("documents@anthropic"));
}

}  // namespace
}  // namespace skills::test
