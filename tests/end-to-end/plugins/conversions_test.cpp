#include "tests/end-to-end/plugins/plugin_fixture.hpp"

namespace skills::test {
namespace {

struct Conversion : Named {
  std::string source;
  std::string keys;
  std::string agent;
  /// Empty where the agent must get nothing.
  std::string installed;
  /// Of the installed file, or else of the plan.
  std::string text;
};

class Converted : public WholePluginTest, public ::testing::WithParamInterface<Conversion> {};

TEST_P(Converted, KeepsItsMeaningAndItsLimitsOrIsLeftOut) {
  const Conversion& each = GetParam();
  const std::string body =
      each.source.starts_with("commands/") ? "Fix $0 in $ARGUMENTS.\n!`git status`\n" : "Look.\n";
  registry.publish({"one",
                    "1.0.0",
                    {{"skills/s/SKILL.md", skillText("s")},
                     {each.source, documentWith(Path(each.source).stem(), each.keys, body)}}});
  const Outcome outcome = runLine("add one --verbose --layout loose -a " + each.agent);
  ASSERT_THAT(outcome, Succeeds());
  Files files = readFiles(project);
  std::erase_if(files, [](const auto& file) {
    return file.first.starts_with("skills.") || file.first.ends_with("/s/SKILL.md");
  });
  if (each.installed.empty()) {
    EXPECT_THAT(files, IsEmpty());
    EXPECT_THAT(outcome, AllOf(Succeeds("does not get"), Succeeds(each.text)));
  } else {
    EXPECT_THAT(files, Contains(Pair(each.installed, AllOf(HasSubstr(each.text), Not(HasSubstr("sonnet")),
                                                           Not(HasSubstr("!`"))))));
  }
  EXPECT_TRUE(cloneGetsTheSameParts(*this));
}

constexpr const char* command = "commands/x.md";
constexpr const char* subagent = "agents/x.md";
constexpr const char* limited = "model: sonnet\ntools: Read, Bash(git *)\n";

INSTANTIATE_TEST_SUITE_P(
    Each, Converted,
    ::testing::ValuesIn(std::vector<Conversion>{
        {{"CodexCommand"},
         command,
         "model: sonnet\n",
         "codex",
         ".codex/skills/x/agents/openai.yaml",
         "allow_implicit_invocation: false"},
        {{"CopilotCommand"},
         command,
         "",
         "github-copilot",
         ".github/skills/x/SKILL.md",
         "disable-model-invocation: true"},
        {{"GeminiCommand"}, command, "", "gemini-cli", ".gemini/commands/x.toml", "Fix $0 in {{args}}."},
        {{"OpenCodeCommand"}, command, "", "opencode", ".opencode/commands/x.md", "Fix $1 in $ARGUMENTS."},
        {{"ClineCommand"}, command, "", "cline", ".cline/workflows/x.md", "`$ARGUMENTS` stands for"},
        {{"CursorCommand"}, command, "", "cursor", ".cursor/commands/x.md", "use the output of `git status`"},
        {{"LimitedCommand"}, command, "disallowed-tools: Bash\n", "opencode", "", "command /x"},
        {{"CodexSubagent"},
         subagent,
         "model: sonnet\n",
         "codex",
         ".codex/agents/x.toml",
         "developer_instructions = '''\nLook.\n'''"},
        {{"CodexLimits"}, subagent, limited, "codex", "", "cannot limit"},
        {{"CursorLimits"}, subagent, limited, "cursor", "", "cannot limit"},
        {{"CopilotLimits"},
         subagent,
         limited,
         "github-copilot",
         ".github/agents/x.md",
         "tools: [\"Read\"]\n"},
        {{"GeminiLimits"},
         subagent,
         limited,
         "gemini-cli",
         ".gemini/agents/x.md",
         "tools: [\"read_file\"]\n"},
        {{"ClineLimits"}, subagent, limited, "cline", ".cline/agents/x.yml", "tools: [\"read_files\"]\n"},
        {{"OpenCodeLimits"},
         subagent,
         limited,
         "opencode",
         ".opencode/agents/x.md",
         "  edit: deny\n  bash: deny\n"},
        {{"DeniedTools"},
         subagent,
         "disallowedTools: Edit, Bash(rm *)\n",
         "github-copilot",
         ".github/agents/x.md",
         R"(["Read","Grep","Glob","WebFetch","WebSearch"])"},
        {{"UnknownTools"}, subagent, "tools: mcp__db__query\n", "gemini-cli", "", "none of the tools"},
        {{"Turns"}, subagent, "maxTurns: 3\n", "cline", "", "turns"},
        {{"BuiltInName"}, "agents/plan.md", "", "opencode", "", "built in"},
        {{"NoPlace"}, subagent, "", "windsurf", "", "no place"},
        {{"CursorRule"},
         "rules/x.md",
         "paths: [\"src/**\"]\n",
         "cursor",
         ".cursor/rules/x.mdc",
         "globs: src/**\nalwaysApply: false"},
        {{"ClaudeRule"},
         "rules/x.mdc",
         "globs: src/**\n",
         "claude-code",
         ".claude/rules/x.md",
         R"(paths: ["src/**"])"}}),
    byName);

}  // namespace
}  // namespace skills::test
