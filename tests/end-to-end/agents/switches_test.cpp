#include "support/json/json.hpp"
#include "tests/end-to-end/agents/real_agents.hpp"

namespace skills::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Switches : public SandboxTest {
 protected:
  Switches() {
    writeFiles(kit, {{".claude-plugin/plugin.json", R"({"name": "kit"})"},
                     {"skills/a/SKILL.md", skillText("a")},
                     {"skills/b/SKILL.md", skillText("b")}});
  }

  std::string listed(std::string_view runtime) const { return skillsListedFor(runtime, *this, project); }
  void changeUpstream() const {
    writeFiles(kit, {{"skills/a/SKILL.md", skillText("a", "Second version.\n")}});
  }

  const Path kit = root / "kit";
};

TEST_F(Switches, UseTheAgentsOwnSwitchAndLeaveTheFilesAlone) {
  const std::string settings = "{\n    \"model\": \"x\"\n}";
  writeFiles(project, {{".claude/settings.json", settings}});
  ASSERT_THAT(run({"add", kit, "-y", "-a", "claude-code", "codex", "gemini-cli"}), Succeeds());
  const Files before = readFiles(project);
  ASSERT_THAT(run({"disable", "a", "-a", "claude-code", "codex"}), Succeeds());
  EXPECT_EQ(Json::parse(readFile(project / ".claude/settings.json"))["skillOverrides"]["a"], "off");
  EXPECT_THAT(readFile(home / ".codex/config.toml"),
              HasSubstr((project / ".agents/skills/a/SKILL.md").string()));
  EXPECT_EQ(listed("claude-code"), "b");
  EXPECT_EQ(listed("codex"), "b");
  EXPECT_EQ(listed("gemini-cli"), "a b");
  EXPECT_THAT(run({"list", "-a", "codex"}), Succeeds("switched off in ~/.codex/config.toml"));
  EXPECT_THAT(run({"disable", "a", "-a", "codex"}), Succeeds("Nothing to change"));
  ASSERT_THAT(run({"enable", "a"}), Succeeds());
  EXPECT_EQ(readFiles(project), before);
  EXPECT_FALSE(statusOf(home / ".codex").exists());
}

TEST_F(Switches, ReachAnAgentThatOnlyReadsTheFolder) {
  ASSERT_THAT(run({"add", kit, "-y", "-a", "claude-code"}), Succeeds());
  ASSERT_THAT(run({"disable", "a", "-a", "opencode"}), Succeeds());
  EXPECT_EQ(listed("opencode"), "b");
  EXPECT_EQ(listed("claude-code"), "a b");
  EXPECT_THAT(run({"disable", "a", "-a", "codex"}), Exits(3, "not installed where codex looks"));
}

TEST_F(Switches, ParkingKeepsEditsAndNeedsEveryReader) {
  ASSERT_THAT(run({"add", kit, "-y", "-a", "cursor", "codex", "goose"}), Succeeds());
  writeFiles(project, {{".goose/skills/a/notes.md", "Mine.\n"}, {".agents/skills/a/notes.md", "Mine.\n"}});
  const Files before = readFiles(project);
  EXPECT_THAT(run({"disable", "a", "-a", "cursor"}), Exits(3, "-a cursor codex"));
  EXPECT_THAT(run({"disable", "a", "--dry-run"}), Succeeds());
  EXPECT_EQ(readFiles(project), before);
  ASSERT_THAT(run({"disable", "a", "-a", "goose"}), Succeeds());
  EXPECT_EQ(listed("goose"), "b");
  EXPECT_EQ(listed("cursor"), "a b");
  ASSERT_THAT(run({"disable", "a"}), Succeeds());
  EXPECT_EQ(listed("cursor"), "b");
  EXPECT_THAT(run({"enable", "a", "-a", "codex"}), Exits(3, "cursor has no switch"));
  ASSERT_THAT(run({"enable", "a"}), Succeeds());
  EXPECT_EQ(readFiles(project), before);
}

TEST_F(Switches, ParkingTheRealGlobalCopyKeepsTheOthersWhole) {
  ASSERT_THAT(run({"add", kit, "-y", "-g", "-a", "augment", "claude-code", "goose"}), Succeeds());
  ASSERT_THAT(run({"disable", "a", "-g", "-a", "augment"}), Succeeds());
  EXPECT_EQ(listed("augment"), "b");
  EXPECT_EQ(listed("claude-code"), "a b");
  EXPECT_EQ(listed("goose"), "a b");
  EXPECT_THAT(run({"doctor"}), Succeeds("No findings."));
}

TEST_F(Switches, SurviveAnUpdateAndGoWithARemoval) {
  ASSERT_THAT(run({"add", kit, "-y", "-a", "claude-code", "goose"}), Succeeds());
  ASSERT_THAT(run({"disable", "a"}), Succeeds());
  ASSERT_THAT(run({"disable", "b", "--manual"}), Succeeds());
  changeUpstream();
  writeFiles(kit, {{"skills/b/more.md", "More.\n"}});
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(listed("claude-code"), "b");
  EXPECT_EQ(listed("goose"), "b");
  EXPECT_THAT(readFile(project / ".claude/skills/b/SKILL.md"), HasSubstr("disable-model-invocation: true"));
  EXPECT_THAT(run({"verify"}), Succeeds());
  ASSERT_THAT(run({"enable", "a", "-a", "goose"}), Succeeds());
  EXPECT_THAT(readFile(project / ".goose/skills/a/SKILL.md"), HasSubstr("Second version."));
  ASSERT_THAT(run({"disable", "kit"}), Succeeds());
  ASSERT_THAT(run({"remove", "kit", "-y"}), Succeeds());
  EXPECT_EQ(readFiles(project), Files{});
}

TEST_F(Switches, ManualIsUndoneWithoutTheSourceAndKeepsEdits) {
  ASSERT_THAT(run({"add", kit, "-y", "-a", "claude-code", "codex"}), Succeeds());
  const std::string edited = skillText("a", "Do the task.\n\nMy own step.\n");
  writeFiles(project, {{".claude/skills/a/SKILL.md", edited}, {".agents/skills/a/SKILL.md", edited}});
  const Files before = readFiles(project);
  removeTree(kit);
  ASSERT_THAT(run({"disable", "a", "--manual"}), Succeeds());
  EXPECT_THAT(readFile(project / ".claude/skills/a/SKILL.md"), HasSubstr("My own step."));
  EXPECT_THAT(run({"list", "-a", "claude-code"}), Succeeds("only when you type /a"));
  EXPECT_THAT(run({"list", "-a", "codex"}), Succeeds("only when you type $a"));
  ASSERT_THAT(run({"enable", "a"}), Succeeds());
  EXPECT_EQ(readFiles(project), before);
}

TEST_F(Switches, ManualKeepsTheRestOfCodexsFile) {
  for (const auto& [published, installed] : std::vector<std::pair<std::string, std::string>>{
           {"# Note.\ninterface:\n  name: A",
            "# Note.\ninterface:\n  name: A\npolicy:\n  allow_implicit_invocation: false\n"},
           {"policy:\n  products: [chat]\n  allow_implicit_invocation: true\nx: 1 # stays\n",
            "policy: {products: ['chat'], allow_implicit_invocation: false}\nx: 1 # stays\n"},
           {"policy:\n  allow_implicit_invocation: false\n",
            "policy:\n  allow_implicit_invocation: false\n"}}) {
    writeFiles(kit, {{"skills/a/agents/openai.yaml", published}});
    ASSERT_THAT(run({"add", kit, "-y", "-a", "codex"}), Succeeds());
    ASSERT_THAT(run({"disable", "a", "--manual"}), Succeeds());
    EXPECT_EQ(readFile(project / ".agents/skills/a/agents/openai.yaml"), installed);
    ASSERT_THAT(run({"enable", "a"}), Succeeds());
    EXPECT_EQ(readFile(project / ".agents/skills/a/agents/openai.yaml"), published);
  }
  writeFiles(kit, {{"skills/a/agents/openai.yaml", "- a list\n"}});
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_THAT(run({"disable", "a", "--manual"}), Exits(3, "openai.yaml"));
}

TEST_F(Switches, SayWhenOtherSettingsOverruleThem) {
  writeFiles(home, {{".gemini/settings.json", R"({"skills": {"disabled": ["b"]}})"}});
  ASSERT_THAT(run({"add", kit, "-y", "-a", "gemini-cli", "github-copilot"}), Succeeds());
  EXPECT_THAT(run({"enable", "b"}), Succeeds("still switched off in ~/.gemini/settings.json"));
  EXPECT_THAT(run({"disable", "a", "-a", "github-copilot"}), Succeeds("once you trust the folder"));
  EXPECT_THAT(run({"disable", "a", "-a", "gemini-cli"}).err, Not(HasSubstr("still")));
}

TEST_F(Switches, ReplaceTheUsersOwnValueOnlyByForce) {
  writeFiles(project, {{".claude/settings.json", R"({"skillOverrides": {"a": "name-only"}})"}});
  ASSERT_THAT(run({"add", kit, "-y", "-a", "claude-code"}), Succeeds());
  EXPECT_THAT(run({"disable", "a"}), Exits(3, "--force"));
  EXPECT_THAT(run({"disable", "a", "--force"}), Succeeds("Backup"));
  EXPECT_EQ(listed("claude-code"), "b");
}

TEST_F(Switches, RefuseBadInputAndChangeNothing) {
  ASSERT_THAT(run({"add", kit, "-y", "-a", "claude-code"}), Succeeds());
  writeFiles(project, {{".claude/settings.json", "{ broken"}});
  const Files before = readFiles(project);
  EXPECT_THAT(run({"disable"}), Exits(2, "name the plugins or skills"));
  EXPECT_THAT(run({"disable", "kti"}), Exits(3, "did you mean `kit`"));
  EXPECT_THAT(run({"disable", "a", "-a", "claud"}), Exits(2, "claud"));
  EXPECT_THAT(run({"disable", "a"}), Exits(3, "settings.json"));
  EXPECT_EQ(readFiles(project), before);
  EXPECT_THAT(run({"list", "-a", "claude-code"}), Succeeds("are unknown"));
}

TEST_F(Switches, AnInstallSaysHowToCallTheSkill) {
  const Outcome outcome = run({"add", kit, "-y", "-s", "a", "-a", "claude-code", "codex"});
  EXPECT_THAT(outcome, Succeeds("/a"));
  EXPECT_THAT(outcome, Succeeds("$a"));
}

/// Agents that are described from their documentation, and variables that the scripts cannot pass on.
using Loading = Switches;

TEST_F(Loading, AmpFollowsItsSettings) {
  writeFiles(root, {{"project/.claude/skills/a/SKILL.md", skillText("a")},
                    {"home/.config/amp/skills/b/SKILL.md", skillText("b")},
                    {"home/more/c/SKILL.md", skillText("c")}});
  EXPECT_EQ(listed("amp"), "a b");
  writeFiles(home,
             {{".config/amp/settings.json",
               R"({"amp.skills.disableClaudeCodeSkills": true, "amp.skills.path": "/nowhere:~/more"})"}});
  EXPECT_EQ(listed("amp"), "b c");
}

TEST_F(Loading, OpenHandsNamesTheTriggers) {
  writeFiles(project, {{".openhands/microagents/a/SKILL.md",
                        "---\nname: a\ndescription: D\ntriggers: [k8s, helm]\n---\nGo.\n"}});
  EXPECT_THAT(run({"list", "-a", "openhands"}), Succeeds("only on the words: k8s, helm"));
}

TEST_F(Loading, VariablesMoveTheGlobalFolders) {
  writeFiles(root, {{"home/.agents/skills/a/SKILL.md", skillText("a")},
                    {"moved/skills/b/SKILL.md", skillText("b")}});
  for (const char* name :
       {"CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "CLINE_DIR", "GEMINI_CLI_HOME"}) {
    environment.variables[name] = root / "moved";
  }
  EXPECT_EQ(listed("claude-code"), "b");
  EXPECT_EQ(listed("codex"), "a b");
  EXPECT_EQ(listed("github-copilot"), "b");
  EXPECT_EQ(listed("cline"), "a b");
  EXPECT_EQ(listed("gemini-cli"), "");
}

TEST_F(Loading, LinksThatLoopEndTheWalk) {
  writeFiles(project, {{".agents/skills/a/SKILL.md", skillText("a")},
                       {".agents/skills/a/up", "-> .."},
                       {".agents/skills/self", "-> self"}});
  EXPECT_EQ(listed("opencode"), "a");
  EXPECT_THAT(run({"doctor"}), Exits(3, "dangling-link"));
}

}  // namespace
}  // namespace skills::test
