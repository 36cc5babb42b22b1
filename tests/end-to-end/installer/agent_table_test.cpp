#include "support/text/text.hpp"
#include "tests/end-to-end/installer/installer_fixture.hpp"
#include "tests/harness/locations.hpp"

namespace skills::test {
namespace {

using testing::IsEmpty;

std::vector<Words> rowsOf(const Path& table) {
  const std::string text = readFile(table);
  std::vector<Words> rows;
  for (const std::string_view line : splitLines(text)) {
    if (!line.starts_with('#') && !line.starts_with("key\t")) {
      const std::vector<std::string_view> cells = split(line, '\t');
      rows.emplace_back(cells.begin(), cells.end());
    }
  }
  return rows;
}

std::vector<Words> ourRows() {
  const Json table = Json::parse(readFile(sourceFolder() / "client/agents/agents.json"));
  std::vector<Words> rows;
  for (const auto& [key, row] : table.items()) {
    rows.push_back({key});
    for (const char* column : {"name", "project", "global", "prefix", "detect"}) {
      rows.back().push_back(row.value(column, "-"));
    }
  }
  return rows;
}

class AgentTable : public InstallerTest {
 protected:
  void expectEveryRow(bool global) {
    const Path top = global ? home : project;
    const auto scoped = [&](Words words) {
      if (global) {
        words.emplace_back("-g");
      }
      return words;
    };
    for (const Words& row : ourRows()) {
      SCOPED_TRACE(row[0]);
      const std::string& folder = row[global ? 3 : 2];
      const Outcome outcome = add(scoped({"-a", row[0]}));
      if (folder == "-") {
        EXPECT_THAT(outcome, Exits(3, row[0]));
      } else {
        EXPECT_THAT(outcome, Succeeds());
        EXPECT_EQ(global ? readFiles(top) : installed(),
                  (Files{{folder.substr(global ? 2 : 0) + "/alpha/SKILL.md", alpha}}));
        EXPECT_THAT(run(scoped({"remove", "alpha", "-y"})), Succeeds());
      }
      ASSERT_THAT(installed(), IsEmpty());
      ASSERT_THAT(readFiles(home), IsEmpty());
    }
  }

  Words detected() const {
    Words keys;
    for (const Json& row : run({"runtimes", "--detected", "--json"}).json()) {
      keys.push_back(row.at("key"));
    }
    std::erase(keys, "codex");  // A machine may have /etc/codex.
    return keys;
  }
};

TEST_F(AgentTable, TheTableStartsWithTheRequiredRows) {
  const std::optional<Path> required = sharedPath("data/runtimes.tsv");
  if (!required) {
    GTEST_SKIP();
  }
  std::vector<Words> rows = ourRows();
  rows.resize(77);
  for (Words& row : rows) {
    row.pop_back();
  }
  EXPECT_EQ(rows, rowsOf(*required));
}

TEST_F(AgentTable, EveryRowInstallsAndRemovesInAProject) {
  expectEveryRow(false);
}

TEST_F(AgentTable, EveryRowInstallsAndRemovesGlobally) {
  expectEveryRow(true);
}

TEST_F(AgentTable, EveryPrefixVariableMovesItsFolderUnlessBlankOrRelative) {
  for (const Words& row : ourRows()) {
    const std::vector<std::string_view> rule = split(row[4], '=');
    if (rule.size() < 2 || rule[0] == "first-existing") {
      continue;
    }
    const std::string moved = "moved" + row[3].substr(rule[1].size());
    const std::map<std::string, std::string> folders{
        {home / "moved", moved}, {"  ", row[3].substr(2)}, {"relative", row[3].substr(2)}};
    for (const auto& [value, folder] : folders) {
      SCOPED_TRACE(row[0] + " with " + value);
      environment.variables[std::string(rule[0])] = value;
      ASSERT_THAT(add({"-g", "-a", row[0]}), Succeeds());
      EXPECT_EQ(readFiles(home), (Files{{folder + "/alpha/SKILL.md", alpha}}));
      // Removal goes by the records, not by today's environment.
      environment.variables.erase(std::string(rule[0]));
      ASSERT_THAT(run({"remove", "alpha", "-g", "-y"}), Succeeds());
      ASSERT_THAT(readFiles(home), IsEmpty());
    }
  }
}

TEST_F(AgentTable, OtherConfigPathsAreLiteralAndTheFirstExistingFolderWins) {
  environment.variables["XDG_CONFIG_HOME"] = root / "config";
  writeFiles(home, {{".clawdbot/", ""}, {".moltbot/", ""}});
  ASSERT_THAT(add({"-g", "--copy", "-a", "crush", "openclaw"}), Succeeds());
  EXPECT_EQ(readFiles(home), (Files{{".clawdbot/skills/alpha/SKILL.md", alpha},
                                    {".config/crush/skills/alpha/SKILL.md", alpha},
                                    {".moltbot/", ""}}));
}

TEST_F(AgentTable, OneWithoutADestinationStopsThemAll) {
  const std::string vscode = "`vscode` takes MCP servers and has no skills destination of its own";
  EXPECT_THAT(add({"-a", "claude-code", "vscode"}), Exits(3, vscode));
  EXPECT_THAT(add({"-g", "-a", "claude-code", "vscode"}), Exits(3, vscode));
  EXPECT_THAT(add({"-g", "-a", "claude-code", "eve"}), Exits(3, "`eve` has no global skills folder"));
  EXPECT_THAT(add({"-a", "claude-code", "claude-cod"}), Exits(2, "did you mean `claude-code`"));
  EXPECT_THAT(readFiles(project), IsEmpty());
  EXPECT_THAT(readFiles(home), IsEmpty());
}

TEST_F(AgentTable, ThoseThatShareAFolderAreOneWrite) {
  const Outcome outcome = add({"-a", "codex", "cursor", "amp"});
  EXPECT_THAT(outcome, Succeeds("(Amp, Codex, Cursor)"));
  EXPECT_EQ(installed(), (Files{{".agents/skills/alpha/SKILL.md", alpha}}));
  ASSERT_THAT(run({"remove", "alpha", "-y", "-a", "codex", "amp"}), Succeeds());
  EXPECT_EQ(installed(), (Files{{".agents/skills/alpha/SKILL.md", alpha}}));
}

TEST_F(AgentTable, AreDetectedByPathsVariablesAndPackages) {
  EXPECT_THAT(detected(), IsEmpty());
  writeFiles(home, {{".kimi/", ""}});
  writeFiles(project, {{".replit", ""}, {"agent/", ""}, {"package.json", "not JSON"}});
  writeFiles(root, {{"config/goose/", ""}});
  environment.variables["XDG_CONFIG_HOME"] = root / "config";
  EXPECT_EQ(detected(), (Words{"goose", "kimi-code-cli", "replit"}));
  writeFiles(project, {{"package.json", R"({"devDependencies": {"eve": "1"}})"}});
  EXPECT_THAT(detected(), testing::Contains("eve"));
}

TEST_F(AgentTable, WithNoneNamedOrDetectedThePairGetsTheSkill) {
  if (!run({"runtimes", "--detected", "--json"}).json().empty()) {
    GTEST_SKIP() << "this machine has an agent outside the home folder";
  }
  ASSERT_THAT(add({}), Succeeds());
  ASSERT_THAT(add({"-g", "--copy"}), Succeeds());
  const Files pair{{".agents/skills/alpha/SKILL.md", alpha}, {".claude/skills/alpha/SKILL.md", alpha}};
  EXPECT_EQ(installed(), pair);
  EXPECT_EQ(readFiles(home), pair);
}

TEST_F(AgentTable, RecordedOnesComeBeforeDefaultsAndThoseBeforeDetectedOnes) {
  writeFiles(home, {{".roo/", ""}});
  ASSERT_THAT(add({}), Succeeds());
  EXPECT_TRUE(installed().contains(".roo/skills/alpha/SKILL.md"));
  EXPECT_FALSE(installed().contains(".claude/skills/alpha/SKILL.md"));
  const Files first = installed();
  ASSERT_THAT(run({"config", "set", "defaultRuntimes", "junie"}), Succeeds());
  ASSERT_THAT(add({}), Succeeds());
  EXPECT_EQ(installed(), first);
  ASSERT_THAT(run({"remove", "alpha", "-y"}), Succeeds());
  ASSERT_THAT(add({}), Succeeds());
  EXPECT_EQ(installed(), (Files{{".junie/skills/alpha/SKILL.md", alpha}}));
}

TEST_F(AgentTable, AStarIsTheDetectedOnesAndThePair) {
  writeFiles(home, {{".roo/", ""}});
  ASSERT_THAT(add({"-a", "*"}), Succeeds());
  EXPECT_EQ(installed(), (Files{{".agents/skills/alpha/SKILL.md", alpha},
                                {".claude/skills/alpha/SKILL.md", alpha},
                                {".roo/skills/alpha/SKILL.md", alpha}}));
}

TEST_F(AgentTable, EvesSubagentsHaveFoldersOfTheirOwn) {
  EXPECT_THAT(add({"-a", "eve:../../x"}), Exits(2, "unknown agent"));
  ASSERT_THAT(add({"-a", "eve:writer"}), Succeeds());
  EXPECT_EQ(installed(), (Files{{"agent/subagents/writer/skills/alpha/SKILL.md", alpha}}));
}

}  // namespace
}  // namespace skills::test
