#include "support/digest.hpp"
#include "tests/end-to-end/plugins/plugin_fixture.hpp"

namespace skills::test {
namespace {

/// The source is a git repository with these files. `add` gets its URL and the words of `line`.
struct Arrival : Named {
  Files source;
  std::string line;
  /// Text that each of these files holds. After a "!", text that it lacks. Empty for a file that is not
  /// there.
  std::vector<std::pair<std::string, std::string>> installed;
  std::string plan;
};

class Arrives : public WholePluginTest, public ::testing::WithParamInterface<Arrival> {};

TEST_P(Arrives, WithItsMeaningAndLeavesNoTrace) {
  const Arrival& each = GetParam();
  Words words{"add", pushed("source", each.source), "-y", "--verbose"};
  append(words, mapped(split(each.line, ' '), [](std::string_view word) { return std::string(word); }));
  ASSERT_THAT(run(words), Succeeds(each.plan));
  Files files = readFiles(project);
  for (const auto& [path, text] : each.installed) {
    if (text.empty()) {
      EXPECT_THAT(files, Not(Contains(Key(path))));
    } else if (text.starts_with('!')) {
      EXPECT_THAT(files, Contains(Pair(path, Not(HasSubstr(text.substr(1))))));
    } else {
      EXPECT_THAT(files, Contains(Pair(path, HasSubstr(text))));
    }
  }
  EXPECT_THAT(runLine("verify"), Succeeds());
  share();
  ASSERT_THAT(teammate.run({"install", "--frozen"}), Succeeds());
  if (each.line.find("--mcp") == std::string::npos) {
    EXPECT_EQ(readFiles(teammate.project), files);
  }
  givenLine("remove --all");
  files = readFiles(project);
  std::erase_if(files, [](const auto& file) { return file.first.starts_with("skills."); });
  EXPECT_THAT(files, IsEmpty());
}

Files pluginWith(Files files, const std::string& keys = "") {
  files[".claude-plugin/plugin.json"] = R"({"name": "kit")" + keys + "}";
  return files;
}

const std::string scopedRule = "---\napplyTo: '**/*.py'\n---\nUse types.\n";
const std::string tomlCommand = "description = 'Ships.'\nprompt = 'Ship {{args}} after !{git status}.'\n";
const std::string optionKeys = R"(, "userConfig": {"port": {"default": 80}, "token": {"sensitive": true}},
    "mcpServers": {"api": {"command": "cat", "args": ["${user_config.port}"], "env": {"T": "${user_config.token}"}}})";

INSTANTIATE_TEST_SUITE_P(
    Each, Arrives,
    ::testing::ValuesIn(std::vector<Arrival>{
        {{"ReadonlySubagent"},
         {{"agents/x.md", documentWith("x", "readonly: true\n")}},
         "-a cursor claude-code gemini-cli codex",
         {{".cursor/agents/x.md", "readonly: true"},
          {".claude/agents/x.md", "disallowedTools"},
          {".gemini/agents/x.md", "!write_file"},
          {".codex/agents/x.toml", ""}},
         "--wider-subagents"},
        {{"SubagentThatOnlyReads"},
         {{"agents/x.md", documentWith("x", "tools: Read, Grep\n")}},
         "-a cursor",
         {{".cursor/agents/x.md", "readonly: true"}}},
        {{"WiderSubagent"},
         {{"agents/x.md", documentWith("x", "tools: Read, Bash\n")}},
         "--wider-subagents -a cursor codex",
         {{".cursor/agents/x.md", "!readonly"},
          {".codex/agents/x.toml", "Do the task."},
          {"skills.json", "widerSubagents"}}},
        {{"CopilotsSubagent"},
         {{"agents/x.agent.md", documentWith("x", "tools: ['read', 'search']\n")}},
         "-a github-copilot claude-code",
         {{".github/agents/x.agent.md", "['read', 'search']"}, {".claude/agents/x.agent.md", "Grep"}}},
        {{"CopilotsModel"},
         {{"agents/x.md", documentWith("x", "model: GPT-4.1\n")}},
         "-a github-copilot claude-code",
         {{".github/agents/x.md", "GPT-4.1"}, {".claude/agents/x.md", "!GPT-4.1"}}},
        {{"ToolsThatOnlyCopilotHas"},
         {{"agents/x.md", documentWith("x", "tools: [read, problems, Microsoft Docs]\n")}},
         "-a gemini-cli",
         {},
         "not used: `tools: problems`"},
        {{"OpenCodesSubagent"},
         {{"agents/x.md", documentWith("x", "mode: subagent\npermission:\n  edit: deny\n  bash: deny\n")}},
         "-a opencode gemini-cli codex",
         {{".opencode/agents/x.md", "  edit: deny"},
          {".gemini/agents/x.md", "read_file"},
          {".gemini/agents/x.md", "!write_file"},
          {".codex/agents/x.toml", ""}}},
        {{"RulesWithOtherScopes"},
         {{"rules/a.md", "---\npaths: ['**/*', '!tests/**']\n---\nA `npm i @acme/kit` @~/key\n"},
          {"rules/b.md", "---\ninclusion: fileMatch\nfileMatchPattern: '*.go'\n---\nB\n"}},
         "-a codex claude-code",
         {{"AGENTS.md", "and not `tests/**`"},
          {"AGENTS.md", "`npm i @acme/kit` \\@~/key"},
          {".claude/rules/b.md", "paths:"}}},
        {{"OptionInASkill"},
         pluginWith({{"skills/s/SKILL.md", skillText("s", "Port ${user_config.port}.\n")}}, optionKeys),
         "-a codex",
         {{".agents/skills/s/SKILL.md", "Port 80."}}},
        {{"ScopedRule"},
         {{"rules/py.md", scopedRule}},
         "-a claude-code cursor codex gemini-cli",
         {{".claude/rules/py.md", "paths:"},
          {".cursor/rules/py.mdc", "alwaysApply: false"},
          {"AGENTS.md", "only to files that match `**/*.py`"},
          {"GEMINI.md", "`**/*.py`"}},
         "says in words when it applies"},
        {{"RuleThatIsCalledByName"},
         {{"rules/x.mdc", "---\nalwaysApply: false\n---\nRare.\n"}},
         "-a cursor codex",
         {{".cursor/rules/x.mdc", "Rare."}, {"AGENTS.md", ""}},
         "meant for some tasks"},
        {{"TriggersAndPrices"},
         {{"commands/x.md", documentWith("x", "", "@$ARGUMENTS !$ARGUMENTS costs \\$5\n")}},
         "-a gemini-cli opencode",
         {{".gemini/commands/x.toml", "@ {{args}} ! {{args}}"}, {".opencode/commands/x.md", "costs $ 5"}}},
        {{"NamedArguments"},
         {{"commands/x.md", documentWith("x", "arguments: [ticket]\n", "Fix $ticket.\n")}},
         "-a opencode codex",
         {{".opencode/commands/x.md", "Fix $1."}, {".codex/skills/x/SKILL.md", "Fix $0."}}},
        {{"NamesThatMeet"},
         {{"commands/qa/run.md", "Nested.\n"}, {"commands/qa-run.md", "Flat.\n"}},
         "-a cursor",
         {{".cursor/commands/qa-run.md", "Flat."},
          {fmt::format(".cursor/commands/qa-run-{:.6}.md", Digest::of("qa/run.md").hex()), "Nested."}}},
        {{"SubagentWithItsFiles"},
         pluginWith({{"agents/rev/rev.md", documentWith("rev", "")},
                     {"agents/rev/guide.md", "A guide.\n"},
                     {"agents/rev/run.sh", "true\n"}}),
         "-a gemini-cli",
         {{".gemini/agents/rev-guide.md", ""},
          {".agents/packages/kit/agents/rev/run.sh", "true"},
          {".agents/packages/kit/agents/rev/guide.md", "A guide."}},
         "1 subagent"},
        {{"GeminisExtension"},
         {{"gemini-extension.json", R"({"name": "kit"})"},
          {"GEMINI.md", "@./more.md\n"},
          {"more.md", "Be brief.\n"},
          {"commands/ship.toml", tomlCommand},
          {"commands/new.toml", "prompt = 'Copy ~/.gemini/extensions/kit/forms/a.md'\n"},
          {"forms/a.md", "A form.\n"}},
         "-a gemini-cli claude-code",
         {{".gemini/commands/ship.toml", tomlCommand},
          {".claude/commands/ship.md", "Ship $ARGUMENTS after (run `git status`"},
          {".claude/rules/kit.md", "Be brief."},
          {"GEMINI.md", "Be brief."},

          {".gemini/commands/new.toml", "is at `.agents/packages/kit`"},
          {".agents/packages/kit/forms/a.md", "A form."}}},
        {{"GeminisServer"},
         {{"gemini-extension.json",
           R"({"name": "kit", "mcpServers": {"s": {"httpUrl": "https://s.invalid"}}})"}},
         "--mcp s -a claude-code",
         {{".mcp.json", "https://s.invalid"}}},
        {{"CommandInBothFormats"},
         pluginWith({{"commands/ship.toml", tomlCommand}, {"commands/ship.md", "Ship it.\n"}}),
         "-a gemini-cli cursor",
         {{".gemini/commands/ship.toml", tomlCommand}, {".cursor/commands/ship.md", "Ship it."}}},
        {{"ApmPackage"},
         {{"apm.yml", "name: kit\nversion: 1.0.0\n"},
          {".apm/skills/s/SKILL.md", skillText("s")},
          {".apm/instructions/py.instructions.md", scopedRule},
          {".apm/prompts/fix.prompt.md", "Fix ${input:bug}.\n"}},
         "-a claude-code",
         {{".claude/skills/s/SKILL.md", "name: s"},
          {".claude/rules/py.instructions.md", "paths:"},
          {".claude/commands/fix.md", "Fix <bug>."}}},
        {{"SkillsAndMoreWithoutAManifest"},
         {{"skills/s/SKILL.md", skillText("s")}, {"commands/x.md", "Go.\n"}},
         "-a claude-code",
         {{".claude/skills/s/SKILL.md", "name: s"}, {".claude/commands/x.md", ""}},
         "the source also holds 1 command"},
        {{"AllOfASourceWithoutAManifest"},
         {{"skills/s/SKILL.md", skillText("s")}, {"commands/x.md", "Go.\n"}},
         "--layout plugin -a claude-code",
         {{".claude/skills/source/commands/x.md", "Go."}}},
        {{"RootOfAListedPlugin"},
         {{".claude-plugin/marketplace.json",
           R"({"name": "m", "plugins": [{"name": "dev", "source": "./plugins/dev"}]})"},
          {"plugins/dev/skills/one/SKILL.md",
           skillText("one", "Run `${CLAUDE_PLUGIN_ROOT}/scripts/a.sh`.\n")},
          {"plugins/dev/scripts/a.sh", "right\n"},
          {"scripts/a.sh", "wrong\n"}},
         "-s one -a codex",
         {{".agents/skills/one/SKILL.md", "source/plugins/dev`"}}},
        {{"ManifestKeys"},
         pluginWith({{"skills/s/SKILL.md", skillText("s")}, {"styles/a.md", "Terse.\n"}},
                    R"(, "defaultEnabled": false, "outputStyles": "styles")"),
         "--layout plugin -a claude-code",
         {{".claude/skills/kit/.claude-plugin/plugin.json", "./styles"},
          {".claude/skills/kit/.claude-plugin/plugin.json", "!defaultEnabled"}}},
        {{"Options"},
         pluginWith({{"skills/s/SKILL.md", skillText("s")}}, optionKeys),
         "--mcp api --set token=${MINE} -a gemini-cli",
         {{".gemini/settings.json", "\"80\""},
          {".gemini/settings.json", "${MINE}"},
          {"skills.json", "${MINE}"}}},
        {{"CursorsOwnKeyOfAServer"},
         pluginWith(
             {{"mcp.json",
               R"({"mcpServers": {"s": {"url": "https://s.invalid", "auth": {"CLIENT_ID": "${ID}"}}}})"}}),
         "--mcp s -a cursor gemini-cli",
         {{".cursor/mcp.json", "${env:ID}"}, {".gemini/settings.json", "!CLIENT_ID"}},
         "`auth` of MCP server s"},
        {{"CopilotsFoldersWithoutAManifest"},
         {{"instructions/py.instructions.md", scopedRule}, {"prompts/fix.prompt.md", "Fix.\n"}},
         "-a cursor",
         {{".cursor/rules/py.instructions.mdc", "**/*.py"}, {".cursor/commands/fix.md", "Fix."}}},
        {{"UnusedKey"},
         pluginWith({{"commands/x.md", documentWith("x", "model: opus\n")}}),
         "-a codex",
         {},
         "not used: `model` of"},
        {{"UnusedKeyOfTheManifest"},
         pluginWith({{"commands/x.md", "Go.\n"}}, R"(, "logo": "a.svg")"),
         "-a codex",
         {},
         "not used: `logo` of the manifest"},
        {{"UnusedFile"},
         pluginWith({{"commands/x.md", "Go.\n"}, {"policies/a.toml", "\n"}}),
         "-a codex",
         {},
         "not used: policies/"}}),
    byName);

using MeaningTest = WholePluginTest;

TEST_F(MeaningTest, ASecretIsOnlyEverAReference) {
  const std::string source =
      pushed("source", pluginWith({{"skills/s/SKILL.md", skillText("s")}}, optionKeys));
  const Outcome outcome = run({"add", source, "-y", "-a", "gemini-cli", "--set", "token=hunter2"});
  EXPECT_THAT(outcome, Exits(3, "is a secret"));
  EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("hunter2")));
  EXPECT_THAT(readFiles(project), IsEmpty());
}

TEST_F(MeaningTest, APluginOfOnlyLimitedSubagentsNamesTheWayIn) {
  const std::string source =
      pushed("source", pluginWith({{"agents/x.md", documentWith("x", "tools: Read\n")}}));
  EXPECT_THAT(run({"add", source, "-y", "-a", "codex"}), Exits(3, "--wider-subagents"));
}

TEST_F(MeaningTest, ABlockLeavesTheRestOfItsFileAsItWas) {
  const std::string source = pushed("source", {{"rules/a.md", "First.\n"}, {"rules/b.md", "Second.\n"}});
  for (const std::string own : {"# Ours\n", "\xEF\xBB\xBF# Ours\r\n\r\nText", "Caf\xE9\n\n\n", ""}) {
    replaceFile(project / "AGENTS.md", own);
    given({"add", source, "-y", "-a", "codex", "opencode"});
    EXPECT_THAT(readFile(project / "AGENTS.md"),
                AllOf(::testing::StartsWith(own), HasSubstr("First."), HasSubstr("Second.")));
    givenLine("remove --all");
    EXPECT_EQ(readFile(project / "AGENTS.md"), own);
  }
}

TEST_F(MeaningTest, ThePlanNamesAFileThatHidesOursOrThatOursHides) {
  writeFiles(project, {{"CLAUDE.md", "Ours.\n"}, {"AGENTS.override.md", "Mine.\n"}});
  EXPECT_THAT(run({"add", pushed("source", {{"rules/a.md", "First.\n"}}), "-y", "-a", "codex", "opencode"}),
              AllOf(Succeeds("OpenCode stops reading"), Succeeds("Codex reads AGENTS.override.md")));
}

TEST_F(MeaningTest, AMissingBlockIsNoticedAndRestored) {
  given({"add", pushed("source", {{"rules/a.md", "First.\n"}}), "-y", "-a", "codex"});
  share();
  EXPECT_THAT(teammate.run({"verify"}), Not(Succeeds()));
  replaceFile(project / "AGENTS.md", "# Ours\n");
  EXPECT_THAT(runLine("verify"), Not(Succeeds()));
  givenLine("install");
  EXPECT_THAT(readFile(project / "AGENTS.md"), HasSubstr("First."));
}

TEST_F(MeaningTest, OneFileIsInstalledByItsPathOrItsPlaceInARepository) {
  const std::string source = pushed("source", {{"agents/x.md", documentWith("x", "")},
                                               {"agents/y.md", documentWith("y", "")},
                                               {"py.instructions.md", scopedRule}});
  environment.variables["GIT_CONFIG_COUNT"] = "1";
  environment.variables["GIT_CONFIG_KEY_0"] = "url." + source + ".insteadOf";
  environment.variables["GIT_CONFIG_VALUE_0"] = "https://github.com/acme/source.git";
  given({"add", "https://github.com/acme/source/blob/main/agents/x.md", "-y", "-a", "claude-code"});
  given({"add", root / "source/py.instructions.md", "-y", "-a", "claude-code"});
  EXPECT_THAT(readFiles(project / ".claude"),
              ElementsAre(Key("agents/x.md"), Key("rules/py.instructions.md")));
}

TEST_F(MeaningTest, PartsAreNamedAfterTheManifestAndNotTheEntry) {
  const std::string market =
      pushed("market", {{".claude-plugin/marketplace.json",
                         R"({"name": "m", "plugins": [{"name": "long", "source": "./p"}]})"},
                        {"p/.claude-plugin/plugin.json", R"({"name": "k"})"},
                        {"p/commands/go.md", "Go.\n"}});
  given({"marketplace", "add", market, "-y"});
  givenLine("add long@m -y --layout plugin -a claude-code gemini-cli");
  EXPECT_EQ(readJson(project / ".claude/skills/k/.claude-plugin/plugin.json").at("name"), "k");
  EXPECT_TRUE(has(".gemini/commands/k/go.toml"));
}

TEST_F(MeaningTest, ANameThatWeMakeIsShortEnoughToLoad) {
  const std::string name(62, 'a');
  given({"add", pushed("source", pluginWith({{"commands/" + name + ".md", "Go.\n"}})), "-y", "--layout",
         "plugin", "-a", "codex"});
  const std::vector<FolderEntry> made = listFolder(project / ".codex/skills");
  ASSERT_EQ(made.size(), 1U);
  EXPECT_LE(made.front().name.size(), 64U);
}

TEST_F(MeaningTest, AServerThatReadsTheRootFromItsEnvironmentGetsIt) {
  SKIP_ON_WINDOWS("the server is a script of a POSIX shell");
  const std::string keys =
      R"(, "mcpServers": {"s": {"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/s.sh"]}})";
  const std::string source =
      pushed("source", pluginWith({{"s.sh", "cat \"$CLAUDE_PLUGIN_ROOT/word\"\n"}, {"word", "found"}}, keys));
  given({"add", source, "-y", "--layout", "plugin", "--mcp", "s", "-a", "gemini-cli"});
  EXPECT_THAT(run(readJson(project / ".gemini/settings.json")["mcpServers"]["s"]["args"].get<Words>()),
              Succeeds("found"));
}

}  // namespace
}  // namespace skills::test
