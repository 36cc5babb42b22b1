#include "support/text/text.hpp"
#include "tests/end-to-end/agents/real_agents.hpp"

namespace skills::test {
namespace {

/// Skills on disk, and the names that each agent lists for them.
struct Layout {
  std::string name;
  /// A path is in the project, or in the home folder if it starts with "~/". "@/" stands for a skills folder
  /// that all six read: both `.agents/skills` and `.claude/skills`.
  Files files;
  /// Claude Code, Codex, Gemini CLI, OpenCode, Copilot, Cline.
  std::array<std::string, 6> listed;
  /// Run first, in the project, where "./kit" is a plugin with the skills `a` and `b`.
  std::vector<std::string> commands;
  std::string startIn;
  /// By program: what an agent's listing command prints where that differs from what its model gets.
  std::map<std::string_view, std::string> blindSpots;
};

std::array<std::string, 6> all(const std::string& names) {
  return {names, names, names, names, names, names};
}

std::string withKeys(const std::string& keys, const std::string& body = "Do it.\n") {
  return "---\n" + keys + "\n---\n" + body;
}

/// A skill for each "folder/name", called by that name.
Files skillsAt(const std::vector<std::string>& folders, Files more = {}) {
  for (const std::string& folder : folders) {
    more[folder + "/SKILL.md"] = skillText(folder.substr(folder.find_last_of("/.") + 1));
  }
  return more;
}

std::vector<Layout> placeLayouts() {
  const std::string longName(65, 'n');
  return {
      {"Nothing", {}, all("")},
      {"ProjectPair", skillsAt({"@/a", "@/b"}), all("a b")},
      {"GlobalPair", skillsAt({"~/@/a"}), all("a")},
      {"OwnProjectFolders",
       skillsAt({".agents/skills/a", ".claude/skills/b", ".codex/skills/c", ".gemini/skills/d",
                 ".opencode/skill/e", ".github/skills/f", ".cline/skills/g", ".clinerules/skills/h"}),
       {"b", "a c", "a d", "a b e", "a b f", "a b g h"}},
      {"OwnGlobalFolders",
       skillsAt({"~/.agents/skills/a", "~/.claude/skills/b", "~/.codex/skills/c", "~/.gemini/skills/d",
                 "~/.config/opencode/skills/e", "~/.copilot/skills/f", "~/.cline/skills/g",
                 "~/.config/agents/skills/h"}),
       {"b", "a c", "a d", "a b e", "a f", "a g"}},
      {"BothScopesClash", skillsAt({"@/a", "~/@/a"}), {"a", "a a", "a", "a", "a", "a"}},
      {"TwoFoldersOneName",
       {{"@/x/SKILL.md", skillText("a")}, {"@/y/SKILL.md", skillText("a")}},
       {"x y", "a a", "a", "a", "a", "a"}},
      {"StartedInASubfolder",
       skillsAt({"@/a", "mid/@/b", "mid/sub/@/c"}),
       {"a b c", "a b c", "c", "a b c", "a b c", "a"},
       {},
       "mid/sub"},
      {"AboveTheGitRoot", skillsAt({"../@/a"}), all("")},
      {"LinkedSkill", skillsAt({"store/a"}, {{"@/a", "-> ../../store/a"}}), all("a")},
      {"LinkedSkillsFolder", skillsAt({".agents/skills/a"}, {{".claude/skills", "-> ../.agents/skills"}}),
       all("a")},
      {"LinkedFile",
       skillsAt({"store/a"}, {{"@/a/SKILL.md", "-> ../../../store/a/SKILL.md"}}),
       {"a", "", "a", "a", "a", "a"}},
      {"GlobalCopyAndLink", skillsAt({"~/.codex/skills/a"}, {{"~/@/a", "-> ../../.codex/skills/a"}}),
       all("a")},
      {"LinkUnderASecondName", skillsAt({"@/a"}, {{"@/b", "-> a"}}), all("a")},
      {"Debris",
       skillsAt({"@/a"}, {{"@/gone", "-> ../nowhere"},
                          {"@/text", "../../store/a"},
                          {"@/lower/skill.md", skillText("lower")},
                          {"@/draft/SKILL.md.tmp", skillText("draft")}}),
       all("a")},
      {"HiddenFolders",
       skillsAt({"@/.a", "@/.staging/b", ".agents/.staging/c"}),
       {".a", "", "", "a b", "", "a"}},
      {"Grouped", skillsAt({"@/group/a", "@/1/2/3/4/5/6/b"}), {"", "a", "", "a b", "a b", ""}},
      {"Nested", skillsAt({"@/a", "@/a/examples/b"}), {"a", "a b", "a", "a b", "a", "a"}},
      {"PluginInTheSkillsFolder",
       skillsAt({"~/.claude/skills/kit/skills/a"},
                {{"~/.claude/skills/kit/.claude-plugin/plugin.json", R"({"name":"kit"})"}}),
       {"kit:a", "", "", "a", "", ""}},
      {"OddNames",
       {{"@/a/SKILL.md", skillText("Up_Case")},
        {"@/b/SKILL.md", skillText("p:q")},
        {"@/c/SKILL.md", skillText("x/y")}},
       {"a b c", "Up_Case p:q x/y", "Up_Case p-q x-y", "Up_Case p:q x/y", "Up_Case p:q", "Up_Case p:q x/y"}},
      {"LongName", {{"@/a/SKILL.md", skillText(longName)}}, {"a", "", longName, longName, "", longName}},
  };
}

std::vector<Layout> contentLayouts() {
  const auto one = [](const std::string& text) { return Files{{"@/a/SKILL.md", text}}; };
  return {
      {"CrlfAndFolded", one("---\r\nname: a\r\ndescription: >-\r\n  Two\r\n  lines\r\n---\r\nDo it.\r\n"),
       all("a")},
      {"ByteOrderMark", one("\xEF\xBB\xBF" + skillText("a")), {"a", "", "a", "a", "a", "a"}},
      {"Windows1252", one(skillText("a", "Caf\xE9 au lait.\n")), {"a", "", "a", "a", "a", "a"}},
      {"UnquotedColon", one(withKeys("name: a\ndescription: Use when: x")), {"a", "a", "a", "a", "", ""}},
      {"OtherBadYaml",
       {{"@/a/SKILL.md", withKeys("name: a\ndescription: D\nargument-hint: [x] [y]")},
        {"@/b/SKILL.md", withKeys("name: b\ndescription: \"x \"y\" z\"")},
        {"@/c/SKILL.md", withKeys("name: c\ndescription: D\ndescription: E")},
        {"@/d/SKILL.md", withKeys("name: d\ndescription: D\nmetadata:\n  note: x: y")},
        {"@/e/SKILL.md", withKeys("name: e\ndescription: D\nnot a key")}},
       {"a c", "a d", "a b c d e", "", "", ""}},
      {"WrongTypes",
       {{"@/a/SKILL.md", withKeys("name: a\ndescription: 12")},
        {"@/b/SKILL.md", withKeys("name: b\ndescription: D\nargument-hint: [x]")},
        {"@/c/SKILL.md", withKeys("name: c\ndescription: D\nmetadata: text")}},
       {"a b c", "a b", "a b c", "b c", "c", "b c"}},
      {"LongDescription",
       {{"@/a/SKILL.md", withKeys("name: a\ndescription: " + std::string(1024, 'x'))},
        {"@/b/SKILL.md", withKeys("name: b\ndescription: " + std::string(1025, 'x'))}},
       {"a b", "a b", "a b", "a b", "a", "a b"}},
      {"NoName", one(withKeys("description: D")), {"a", "a", "", "", "a", "a"}},
      {"NoDescription", one(withKeys("name: a")), {"", "", "", "a", "a", "a"}},
      {"NoFrontmatter",
       {{"@/a/SKILL.md", "Do it.\n"}, {"@/b/SKILL.md", "\n" + skillText("other")}},
       {"", "", "", "", "", "a b"}},
      {"EmptyBody", one(withKeys("name: a\ndescription: D", "")), {"a", "a", "a", "a", "a", ""}},
      {"SwitchesInFrontmatter",
       {{"@/a/SKILL.md", withKeys("name: a\ndescription: D\ndisabled: true")},
        {"@/b/SKILL.md", withKeys("name: b\ndescription: D\nuser-invocable: false")}},
       {"a b", "a b", "a b", "a b", "a b", "b"},
       {},
       "",
       {{"claude", "a"}}},
  };
}

std::vector<Layout> switchLayouts() {
  const std::string six = " -a claude-code codex gemini-cli opencode github-copilot cline";
  const std::string five = " -a claude-code codex gemini-cli opencode github-copilot";
  return {
      {"UsersOwnSwitches",
       skillsAt({"@/a", "@/b"},
                {{"~/.claude/settings.json", R"({"skillOverrides":{"a":"off"}})"},
                 {"~/.codex/config.toml", "[[skills.config]]\nname = 'a'\nenabled = false\n"},
                 {"~/.gemini/settings.json", R"({"skills":{"disabled":["a"]}})"},
                 {"~/.config/opencode/opencode.json", R"({"permission":{"skill":{"*":"deny","b":"allow"}}})"},
                 {"~/.copilot/settings.json", R"({"disabledSkills":["a"]})"}}),
       {"b", "b", "b", "b", "b", "a b"},
       {},
       "",
       {{"opencode", "a b"}}},
      {"SwitchesThatDoNotCount",
       skillsAt({"@/a"}, {{".claude/settings.json", R"({"skillOverrides":{"a":"off"}})"},
                          {".claude/settings.local.json", R"({"skillOverrides":{"a":"on"}})"},
                          {".codex/config.toml", "[[skills.config]]\nname = 'a'\nenabled = false\n"},
                          {".github/copilot/settings.json", R"({"disabledSkills":["a"]})"}}),
       all("a")},
      {"StarterPlugin",
       {},
       all("skill-claim-check skill-quality-audit skill-refactoring skill-self-containment"),
       {"add skill-quality-audit -a claude-code codex -y"}},
      {"InstalledGlobally", {}, all("a b"), {"add ./kit -g -y" + six}},
      {"DisabledInATrustedProject",
       {{"~/.copilot/config.json", R"({"trustedFolders":["PROJECT"]})"}},
       {"b", "b", "b", "b", "b", "a b"},
       {"add ./kit -y" + five, "disable a"},
       "",
       {{"opencode", "a b"}}},
      {"DisabledGlobally",
       {},
       {"b", "b", "b", "b", "b", ""},
       {"add ./kit -g -y" + five, "disable a -g"},
       "",
       {{"opencode", "a b"}}},
      {"Parked", {}, all("b"), {"add ./kit -y" + six, "disable a"}},
      {"EnabledAgain", {}, all("a b"), {"add ./kit -g -y" + six, "disable kit -g", "enable kit -g"}},
      {"Manual", {}, all("a b"), {"add ./kit -y" + six, "disable a --manual"}},
  };
}

class Layouts : public ::testing::TestWithParam<Layout>, public Sandbox {
 protected:
  void arrange() const {
    for (const auto& [path, content] : GetParam().files) {
      for (const char* folder : {".agents/skills/", ".claude/skills/"}) {
        const std::string placed = replaceAll(path, "@/", folder);
        const Path file =
            environment.resolve(placed.starts_with("~/") ? home / placed.substr(2) : project / placed);
        removeTree(file);
        writeFiles(file.parent(), {{file.fileName(), replaceAll(content, "PROJECT", project.string())}});
      }
    }
    writeFiles(project / "kit",
               skillsAt({"skills/a", "skills/b"}, {{".claude-plugin/plugin.json", R"({"name":"kit"})"}}));
    for (const std::string& command : GetParam().commands) {
      const auto words = split(command, ' ');
      ASSERT_THAT(run({words.begin(), words.end()}), Succeeds());
    }
  }
};

TEST_P(Layouts, ListShowsWhatEachAgentLoads) {
  ASSERT_NO_FATAL_FAILURE(arrange());
  for (std::size_t index = 0; index < realAgents.size(); ++index) {
    const std::string_view runtime = realAgents.at(index).runtime;
    EXPECT_EQ(skillsListedFor(runtime, *this, project / GetParam().startIn), GetParam().listed.at(index))
        << runtime;
  }
}

TEST_P(Layouts, RealAgentsAgree) {
  if (!realAgentsAreAvailable()) {
    GTEST_SKIP() << "needs the agents in AGENTS_BIN";
  }
  ASSERT_NO_FATAL_FAILURE(arrange());
  shareAgentCaches(*this);
  const Layout& layout = GetParam();
  for (std::size_t index = 0; index < realAgents.size(); ++index) {
    const RealAgent& agent = realAgents.at(index);
    const auto blind = layout.blindSpots.find(agent.program);
    EXPECT_EQ(skillsSeenBy(agent, *this, project / layout.startIn),
              blind == layout.blindSpots.end() ? layout.listed.at(index) : blind->second)
        << agent.program;
  }
}

std::string nameOf(const ::testing::TestParamInfo<Layout>& info) {
  return info.param.name;
}
[[maybe_unused]] void PrintTo(const Layout& layout, std::ostream* stream) {
  *stream << layout.name;
}

INSTANTIATE_TEST_SUITE_P(Places, Layouts, ::testing::ValuesIn(placeLayouts()), nameOf);
INSTANTIATE_TEST_SUITE_P(Contents, Layouts, ::testing::ValuesIn(contentLayouts()), nameOf);
INSTANTIATE_TEST_SUITE_P(Switches, Layouts, ::testing::ValuesIn(switchLayouts()), nameOf);

}  // namespace
}  // namespace skills::test
