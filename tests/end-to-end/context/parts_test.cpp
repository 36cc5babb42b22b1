#include "tests/end-to-end/context/context_fixture.hpp"
#include "tests/harness/terminal_session.hpp"

namespace skills::test {
namespace {

using PartSwitches = ContextTest;

class PartSwitchesEverywhere : public ContextTest, public ::testing::WithParamInterface<const char*> {};

TEST_P(PartSwitchesEverywhere, HooksAndServersGoOffAlone) {
  const std::string options = GetParam();
  const std::string flag = options == "--gitignore" ? " --local" : options == "-y" ? "" : " " + options;
  ASSERT_THAT(runLine("add " + upstream + " -y -a claude-code --hooks --mcp gate " + options), Succeeds());
  givenLine("disable guard:gate" + flag);
  EXPECT_THAT(marks(), ElementsAre("hook-1"));
  givenLine("enable guard:mcp/*" + flag);
  givenLine("disable guard:hooks" + flag);
  EXPECT_THAT(marks(), ElementsAre("server-1"));
  givenLine("enable guard" + flag);
  EXPECT_EQ(marks(), first);
}

INSTANTIATE_TEST_SUITE_P(Scopes, PartSwitchesEverywhere,
                         ::testing::Values("-y", "-g", "--local", "--gitignore"));

TEST_F(PartSwitches, TheHooksOfOneEventGoOffInEveryAgentAndStayOff) {
  Json hooks = Json::parse(hooksRunning("sh ${CLAUDE_PLUGIN_ROOT}/run.sh"));
  hooks.merge_patch(Json::parse(hooksRunning("sh ${CLAUDE_PLUGIN_ROOT}/stop.sh", "Stop")));
  const Files more{{"hooks/hooks.json", prettyJson(hooks)}, {"stop.sh", scriptMarking("stop")}};
  release(guardFiles("1", more));
  ASSERT_THAT(add("--hooks"), Succeeds());
  ASSERT_THAT(marks(), ElementsAre("hook-1", "stop"));
  EXPECT_THAT(runLine("disable guard:hooks/Stpo"), Exits(3, "did you mean `Stop`"));
  givenLine("disable guard:hooks/Stop");
  EXPECT_THAT(marks(), ElementsAre("hook-1"));
  release(guardFiles("2", more));
  givenLine("update -y --hooks");
  EXPECT_THAT(marks(), ElementsAre("hook-2"));
  givenLine("enable guard:hooks/Stop");
  EXPECT_THAT(marks(), ElementsAre("hook-2", "stop"));
  givenLine("disable guard:hooks/Stop");
  givenLine("enable guard");
  EXPECT_THAT(marks(), ElementsAre("hook-2", "stop"));
}

TEST_F(PartSwitches, APersonalSwitchOfACommittedPluginSaysWhatHolds) {
  givenLine("add " + upstream + " -y -a claude-code --hooks --mcp gate");
  commitAll(project);
  EXPECT_THAT(runLine("disable guard:gate --local"), Exits(3, "no agent can switch this"));
  EXPECT_THAT(runLine("list").out, Not(HasSubstr("off for you")));
  const Outcome outcome = runLine("disable guard:hooks --local");
  EXPECT_THAT(outcome, Succeeds("off for you"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("stays on")));
  EXPECT_THAT(marks(), ElementsAre("server-1"));
}

TEST_F(PartSwitches, ALooseSkillStaysOnWithoutItsHooks) {
  const std::string solo =
      pushed("solo", {{"SKILL.md", documentWith("solo", hooksKeyRunning("echo solo >>$MARKS"))}});
  for (const std::string flag : {" -y", " -g"}) {
    givenLine("add " + solo + " -y -a claude-code --hooks" + flag);
    ASSERT_THAT(marks(), ElementsAre("solo"));
    givenLine("disable " + solo + ":hooks" + flag);
    EXPECT_THAT(marks(), IsEmpty());
    EXPECT_EQ(listedAs("described"), "solo");
  }
}

TEST_F(PartSwitches, OneCommandOffSaysNothingOfWhatArrivesLater) {
  givenLine("add kit -y -a claude-code --layout loose");
  givenLine("disable kit:commands/go");
  EXPECT_FALSE(has(".claude/commands/go.md"));
  EXPECT_TRUE(has(".claude/agents/go.md"));
  publishKit("1.1.0", {{"commands/new.md", skillText("new")}});
  givenLine("update -y");
  EXPECT_FALSE(has(".claude/commands/go.md"));
  EXPECT_TRUE(has(".claude/commands/new.md"));
  givenLine("disable kit:new --manual");
  EXPECT_THAT(readFile(project / ".claude/commands/new.md"), HasSubstr("disable-model-invocation: true"));
  EXPECT_THAT(runLine("disable kit:subagents/go --manual"), Exits(3, "only a skill or a command"));
  EXPECT_THAT(runLine("disable kit:x*"), Exits(3, "has not installed"));
}

TEST_F(PartSwitches, AddChoosesPartsAndACloneGetsTheSame) {
  for (const std::string words : {"-s commands/go --layout loose", "-s kit:commands/* --layout plugin",
                                  "--except go subagents/* --layout plugin"}) {
    givenLine("add kit -y -a claude-code " + words);
    const Files installed = readFiles(project / ".claude");
    Words parts = mapped(installed, [](const auto& file) { return file.first; });
    std::erase_if(parts, [](const std::string& path) { return !path.ends_with(".md"); });
    EXPECT_THAT(parts, ElementsAre(::testing::EndsWith("commands/go.md"))) << words;
    share();
    removeTree(teammate.project / "skills.lock");
    EXPECT_THAT(teammate.run({"install"}), Succeeds());
    EXPECT_EQ(readFiles(teammate.project / ".claude"), installed) << words;
    givenLine("remove kit");
    ASSERT_THAT(teammate.run({"remove", "kit"}), Succeeds());
  }
}

TEST_F(PartSwitches, ChoosingAServerOrHooksDoesNotAgreeToThem) {
  EXPECT_THAT(add("-s gate hooks"), Succeeds("until you agree"));
  EXPECT_THAT(marks(), IsEmpty());
  givenLine("install --hooks --mcp gate");
  EXPECT_EQ(marks(), first);
  EXPECT_EQ(skillsIn(project), "");
}

TEST_F(PartSwitches, ATerminalOffersThemInAPickerInATrimAndInTheBrowser) {
  if (!TerminalSession::available()) {
    GTEST_SKIP() << "tmux is not installed";
  }
  givenLine("add " + manySkills("s", 4) + " -y -a claude-code");
  commitAll(project);
  converse("", modelUses("s-002") + modelUses("s-002"));

  const TerminalSession browser(*this, {"browse"});
  browser.waitFor("Discover");
  browser.press({"Right"});
  browser.waitFor("54t 2×");
  browser.press({"Down", "Space", "Enter"});
  browser.waitFor("[Y/n]");
  browser.press({"Enter"});
  browser.waitFor("Done.");
  EXPECT_EQ(listedAs("described"), "s-001 s-002 s-003");
  EXPECT_EQ(gitStatus(), "");

  limitList(2 * 214 + 140);
  const TerminalSession trimming(*this, {"usage", "--trim"}, {140, 30});
  trimming.waitFor("by hand only, saves 54 tokens");
  trimming.press({"Enter"});
  trimming.waitFor("[Y/n]");
  trimming.press({"Enter"});
  EXPECT_THAT(trimming.finish(), Succeeds());
  EXPECT_EQ(listedAs("described"), "s-002 s-003");

  const TerminalSession picker(*this, {"disable"});
  picker.waitFor("Turn off what?");
  picker.type("s-003");
  picker.waitUntilGone("s-002");
  picker.press({"Space", "Enter"});
  picker.waitFor("[Y/n]");
  picker.press({"Enter"});
  EXPECT_THAT(picker.finish(), Succeeds());
  EXPECT_EQ(listedAs("described"), "s-002");
}

}  // namespace
}  // namespace skills::test
