#include "support/sqlite.hpp"
#include "tests/end-to-end/context/context_fixture.hpp"
#include "tests/harness/locations.hpp"

namespace skills::test {
namespace {

using Usage = ContextTest;

TEST_F(Usage, AgreesWithTheSamplesOfSixRealAgents) {
  const auto samples = sharedPath("data/agent-logs");
  if (!samples) {
    GTEST_SKIP() << "the samples are not here";
  }
  for (const std::string agent : {"claude", "codex", "copilot", "gemini", "cline"}) {
    writeFiles(home / ("." + agent), readFiles(*samples / agent));
  }
  Database(home / ".local/share/opencode/opencode.db", Database::Access::ReadWrite)
      .execute(readFile(*samples / "opencode/opencode.sql"));
  for (const char* folder : {".claude/skills", ".agents/skills"}) {
    writeFiles(home / folder,
               {{"folder-name/SKILL.md", skillText("other-name")}, {"beta/SKILL.md", skillText("beta")}});
  }
  const std::map<std::string, std::string> agents{
      {"claude", "claude-code"}, {"copilot", "github-copilot"}, {"gemini", "gemini-cli"}};
  const std::map<std::string, std::string> aliases{{"other-name", "folder-name"},
                                                   {"kit-lint", "kit:kit-lint"}};
  // By agent and name: the user's uses, and the model's.
  std::map<std::string, std::map<std::string, std::pair<int, int>>> expected;
  const std::string table = readFile(*samples / "expected.tsv");
  for (const std::string_view line : splitLines(table)) {
    const auto cells = mapped(split(line, '\t'), [](std::string_view cell) { return std::string(cell); });
    const std::string name = aliases.contains(cells[2]) ? aliases.at(cells[2]) : cells[2];
    // In Gemini CLI, the slash and the skill are one use.
    if (cells[3] != "either" || name != "beta") {
      auto& [byUser, byModel] = expected[agents.contains(cells[0]) ? agents.at(cells[0]) : cells[0]][name];
      (cells[3] == "user" ? byUser : byModel) += std::stoi(cells[4]);
    }
  }
  ASSERT_EQ(expected.size(), 6U);
  for (const auto& [agent, uses] : expected) {
    const Outcome outcome = runLine("usage -g --json -a " + agent);
    ASSERT_THAT(outcome, Succeeds());
    EXPECT_THAT(outcome.err, Not(HasSubstr("warning")));
    std::map<std::string, std::pair<int, int>> found;
    for (const Json& row : outcome.json()) {
      if (row.at("uses") != 0) {
        found[row.at("name")] = {row.at("byUser"), row.at("byModel")};
      }
    }
    EXPECT_EQ(found, uses) << agent;
  }
}

TEST_F(Usage, TellsFourStatesApart) {
  givenLine("add " + manySkills("s", 4) + " -y -a claude-code");
  for (int count = 0; count < 9; ++count) {
    converse("- s-000: x\n- s-001: x\n- s-002");
  }
  EXPECT_THAT(column("usage", "state"), Contains(Pair("s-001", "too-little-evidence")));
  converse("- s-000: x\n- s-001: x\n- s-002", modelUses("s-000") + userUses("s-000"));
  EXPECT_THAT(column("usage", "state"),
              ElementsAre(Pair("s-000", "used"), Pair("s-001", "unused"), Pair("s-002", "never-shown"),
                          Pair("s-003", "too-little-evidence")));
  EXPECT_THAT(column("usage", "lastUsed"), Contains(Pair("s-000", formatTime(logTime))));
  EXPECT_THAT(runLine("usage"), Succeeds("Claude Code has 10 since"));
}

TEST_F(Usage, ALogInAnUnknownShapeIsNeverTakenForUnused) {
  givenLine("add " + manySkills("s", 1) + " -y -a claude-code");
  for (int count = 0; count < 10; ++count) {
    converse("- s-000: x");
  }
  replaceFile(home / ".claude/projects/slug/title.jsonl",
              "{\"type\": \"summary\", \"summary\": \"A title\"}\n");
  ASSERT_THAT(column("usage", "state"), ElementsAre(Pair("s-000", "unused")));
  for (const std::string& text :
       {std::string("{\"type\": \"turn\", \"role\": \"model\", \"calls\": [\"s-000\"]}\n"),
        std::string("plain text\n"),
        logLine("user", "hi") + callLine("id", "Skill", {{"which", "s-000"}}) + resultLine("id")}) {
    replaceFile(home / ".claude/projects/slug/new.jsonl", text);
    EXPECT_THAT(runLine("usage"), Succeeds("new.jsonl: it is in a shape")) << text;
    EXPECT_THAT(column("usage", "state"), ElementsAre(Pair("s-000", "too-little-evidence")));
  }
}

TEST_F(Usage, CountsOnceAsALogGrowsAndAfterItIsGone) {
  const Path log = converse("", modelUses("a") + callLine("late", "Skill", {{"skill", "a"}}));
  EXPECT_THAT(column("usage", "uses"), ElementsAre(Pair("a", "1")));
  const std::string next = resultLine("late") + userUses("a");
  File::openToAppend(log).write(next.substr(0, next.size() - 30));
  EXPECT_THAT(column("usage", "uses"), ElementsAre(Pair("a", "2")));
  File::openToAppend(log).write(next.substr(next.size() - 30));
  replaceFile(log.parent() / "fork.jsonl", readFile(log));
  const Files logs = readFiles(home / ".claude");
  EXPECT_THAT(column("usage", "uses"), ElementsAre(Pair("a", "3")));
  EXPECT_EQ(readFiles(home / ".claude"), logs);

  removeTree(home / ".claude/projects");
  EXPECT_THAT(column("usage", "uses"), ElementsAre(Pair("a", "3")));
  EXPECT_THAT(readFile(environment.stateFolder() / "usage.db"), Not(HasSubstr("private prompt")));
  EXPECT_THAT(runLine("usage --forget -y"), Succeeds("Deleted"));
  EXPECT_THAT(column("usage", "uses"), IsEmpty());
}

TEST_F(Usage, ReadsLinesOfMegabytesAndPassesOverBrokenOnes) {
  std::string bulk;
  while (bulk.size() < 12'000'000) {
    bulk += "a \"quoted\" \\ é 😀\n";
  }
  converse("", "{\"type\":\"assistant\",\"tool_use\",\"Skill\"\n" +
                   callLine("big", "Agent", {{"prompt", bulk}, {"subagent_type", "helper"}}) +
                   resultLine("big", bulk + "x") + modelUses("a"));
  EXPECT_THAT(column("usage", "uses"), ElementsAre(Pair("a", "1"), Pair("helper", "1")));
  EXPECT_THAT(runLine("usage"), Succeeds("Broken lines"));
}

TEST_F(Usage, CoversTheProjectItsWorktreesAndAPeriod) {
  addSkill("one");
  commitAll(project);
  git(project, {"worktree", "add", "-q", root / "tree"});
  for (const Path& folder : {project / "src", root / "tree", Path(project.string() + "-other")}) {
    logFolder = folder;
    converse("", modelUses("one"));
  }
  logFolder = project;
  logTime -= std::chrono::days(40);
  converse("", modelUses("one"));
  EXPECT_THAT(column("usage", "uses"), ElementsAre(Pair("one", "3")));
  EXPECT_THAT(column("usage --since 30d", "uses"), ElementsAre(Pair("one", "2")));
  EXPECT_THAT(column("usage -g", "uses"), ElementsAre(Pair("one", "4")));
  EXPECT_THAT(column("usage -a codex", "uses"), ElementsAre(Pair("one", "0")));
  EXPECT_THAT(runLine("usage --since lately"), Exits(2, "30d"));
  EXPECT_THAT(runLine("usage -a cursor"), Exits(3, "cannot be read"));
}

TEST_F(Usage, GivesEachNameOfAWholePluginToItsPart) {
  trustProject();
  givenLine("add kit -y -a claude-code --layout plugin --mcp go");
  converse("", modelUses("kit:go") + modelUses("go") + callLine("a", "Agent", {{"subagent_type", "kit:go"}}) +
                   resultLine("a") + callLine("b", "mcp__plugin_kit_go__run", {}) + resultLine("b"));
  Words rows;
  for (const Json& row : runLine("usage --json").json()) {
    rows.push_back(
        fmt::format("{} {} {}", row.value("plugin", ""), row.value("kind", ""), row.value("uses", 0)));
  }
  EXPECT_THAT(rows, ::testing::UnorderedElementsAre("kit skill 2", "kit command 0", "kit subagent 1",
                                                    "kit server 1"));
}

class TrimTest : public ContextTest, public ::testing::WithParamInterface<const char*> {};

TEST_P(TrimTest, MakesTheListFitAndIsUndone) {
  const std::string options = GetParam();
  const std::string flag = options.ends_with("-g") ? " -g" : "";
  const std::string prefix = options.ends_with("plugin") ? "s:" : "";
  trustProject();
  givenLine(std::string(trim("add " + manySkills("s", 5) + " -y -a claude-code codex " + options)));
  replaceFile(project / "README.md", "A project.\n");
  commitAll(project);
  limitList(2 * 214 + 160);
  for (int count = 0; count < 10; ++count) {
    converse(fmt::format("- {0}s-000: x\n- {0}s-001: x", prefix),
             count == 0
                 ? modelUses(prefix + "s-004") + modelUses(prefix + "s-003") + userUses(prefix + "s-001")
                 : "");
  }
  const std::map<std::string, std::string> before = column("list -a claude-code", "listing");
  EXPECT_THAT(runLine("usage --trim" + flag), Succeeds("-y makes these changes"));
  EXPECT_EQ(column("list -a claude-code", "listing"), before);

  EXPECT_THAT(column("usage --trim -y" + flag, "action"),
              ElementsAre(Pair("s-000", "off"), Pair("s-001", "manual"), Pair("s-002", "manual"),
                          Pair("s-003", "keep"), Pair("s-004", "keep")));
  EXPECT_THAT(mapped(column("list -a claude-code", "listing"), [](const auto& each) { return each.second; }),
              ElementsAre("unlisted", "unlisted", "described", "described"));
  EXPECT_EQ(gitStatus(), "");
  EXPECT_THAT(runLine("verify" + flag), Succeeds());
  EXPECT_THAT(runLine("usage --trim -y" + flag), Succeeds("Nothing to change"));

  givenLine("undo -y" + flag);
  EXPECT_EQ(column("list -a claude-code", "listing"), before);
}

INSTANTIATE_TEST_SUITE_P(Everywhere, TrimTest,
                         ::testing::Values("", "--gitignore", "--local", "-g", "--gitignore --layout plugin",
                                           "--global"));

TEST_F(Usage, KeepsNoWordThatOnlyLooksLikeACommand) {
  givenLine("add " + manySkills("s", 1) + " -y -a claude-code");
  converse("", logLine("user", "/hunter2 is private") + logLine("user", "/s-000 now"));
  EXPECT_THAT(column("usage", "uses"), ElementsAre(Pair("s-000", "1")));
  EXPECT_THAT(readFile(environment.stateFolder() / "usage.db"), Not(HasSubstr("hunter2")));
}

TEST_F(Usage, TrimOfOneListSparesWhatAnotherAgentUses) {
  givenLine("add " + manySkills("s", 3) + " -y -a claude-code github-copilot");
  converse("", modelUses("s-000"));
  environment.variables["SKILL_CHAR_BUDGET"] = "700";
  EXPECT_EQ(column("usage --trim -y --team -a github-copilot", "action").at("s-000"), "keep");
  EXPECT_EQ(listedAs("unlisted").find("s-000"), std::string::npos);
  EXPECT_NE(listedAs("unlisted"), "");
}

TEST_F(Usage, TrimChangesTheLockOnlyForTheTeam) {
  trustProject();
  givenLine("add " + manySkills("s", 3) + " -y -a claude-code --layout plugin");
  commitAll(project);
  limitList(370);
  converse("", modelUses("s:s-002"));
  EXPECT_THAT(runLine("usage --trim -y"), Exits(3, "--team"));
  EXPECT_EQ(gitStatus(), "");
  EXPECT_THAT(runLine("usage --trim -y --team"), Succeeds());
  EXPECT_EQ(listedAs("described"), "s:s-002");
  EXPECT_THAT(gitStatus(), HasSubstr("skills.lock"));
}

}  // namespace
}  // namespace skills::test
