/// Goes on from what release 0.2.0 stored, which fixture/0.2.0.sh describes.
#include <fmt/format.h>

#include <set>

#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "tests/end-to-end/released/stored_state.hpp"
#include "tests/harness/locations.hpp"

namespace skills::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Key;
using ::testing::Not;
using ::testing::Pair;

using Marks = std::set<std::string>;

const Marks agreedMarks{"claude-code: guard hook 1.0.0",    "codex: guard hook 1.0.0",
                        "github-copilot: guard hook 1.0.0", "claude-code: gate server 1.0.0",
                        "claude-code: fonts server",        "claude-code: printer server 1.0.0"};

/// The parameter names the scope. Both hold the same plugins.
class StoredConsent : public SandboxTest, public ::testing::WithParamInterface<std::string> {
 protected:
  StoredConsent() { unpackStoredState(*this, "0.2.0"); }

  Outcome runInScope(std::vector<std::string> arguments) const {
    if (isGlobal) {
      arguments.emplace_back("-g");
    }
    return run(arguments);
  }

  void expectSuccessWithoutAsking(const std::vector<std::string>& arguments) const {
    const Outcome outcome = runInScope(arguments);
    EXPECT_THAT(outcome, Succeeds());
    EXPECT_THAT(outcome.out + outcome.err,
                Not(ContainsRegex("withh[eo]ld|left out|--hooks|--mcp|agree|approv")));
  }

  /// The files of both scopes, with their manifests and locks.
  Files scopeFiles() const {
    Files files = readFiles(root);
    std::erase_if(files, [](const auto& file) {
      return !(file.first.starts_with("project/") || file.first.starts_with("home/")) ||
             file.first.starts_with("home/.local/") || file.first.starts_with("home/.cache/");
    });
    return files;
  }

  /// Also tells a file that was written again with the same bytes.
  Files scopeFilesWithStatus() const {
    Files files = scopeFiles();
    for (auto& [name, content] : files) {
      const FileStatus status = statusOf(root / name.substr(0, name.rfind('*')));
      content += fmt::format("\n{} {:o} {}", status.inode, status.mode, status.modifyTimeNs);
    }
    return files;
  }

  /// Runs the hooks and servers that are set up, as the agents would.
  Marks marksOfWhatRuns() const {
    const Path plugin = top / ".claude/skills/guard";
    Marks marks;
    const auto start = [&](const std::string& agent, const std::vector<std::string>& words) {
      std::vector<std::string> command{"env"};
      if (agent == "claude-code") {
        command.push_back("CLAUDE_PLUGIN_ROOT=" + plugin.string());
        command.push_back("CLAUDE_PROJECT_DIR=" + project.string());
      }
      command.insert(command.end(), words.begin(), words.end());
      execute(project, command);
      const std::string written = readFileIfExists(home / "marks").value_or("");
      for (const std::string_view line : splitLines(written)) {
        marks.insert(fmt::format("{}: {}", agent, line));
      }
      removeTree(home / "marks");
    };
    for (const auto& [agent, file] :
         {std::pair{"claude-code", plugin / "hooks/hooks.json"},
          {"codex", top / ".codex/hooks.json"},
          {"github-copilot", top / (isGlobal ? ".copilot" : ".github") / "hooks/guard.json"}}) {
      const Json hooks = jsonAt(file, "hooks").flatten();
      for (const auto& entry : hooks.items()) {
        if (entry.key().ends_with("/command") || entry.key().ends_with("/bash")) {
          start(agent, {"sh", "-c", entry.value().get<std::string>()});
        }
      }
    }
    for (const Path& file : {plugin / ".mcp.json", top / (isGlobal ? ".claude.json" : ".mcp.json")}) {
      for (const Json& server : jsonAt(file, "mcpServers")) {
        std::vector<std::string> words{server["command"].get<std::string>()};
        for (const Json& word : server["args"]) {
          words.push_back(replaceAll(word.get<std::string>(), "${CLAUDE_PLUGIN_ROOT}", plugin.string()));
        }
        start("claude-code", words);
      }
    }
    return marks;
  }

  void expectConsentIntact() const {
    EXPECT_EQ(marksOfWhatRuns(), agreedMarks);
    EXPECT_THAT(readFile(top / ".claude/skills/lint/SKILL.md"), HasSubstr("\nhooks:"));
    EXPECT_THAT(readFile(top / ".codex/config.toml"),
                AllOf(HasSubstr("mcp_servers.gate"), HasSubstr("mcp_servers.printer")));
  }

  void expectLocalFilesKept() const {
    EXPECT_EQ(readFile(top / ".claude/skills/pdf/.env"), "KEY=made-up\n");
    EXPECT_EQ(statusOf(top / ".claude/skills/pdf/.env").mode & 0777U, 0600U);
    EXPECT_EQ(readFile(top / ".claude/skills/pdf/output/draft.txt"), "A local file.\n");
  }

  /// Leaves only these files of the scope's documents, on a machine that has installed nothing.
  void keepOnlyTheDocuments() const {
    Files kept = readFiles(root);
    std::erase_if(kept, [&](const auto& file) {
      return !file.first.starts_with(isGlobal ? "home/.config/skills/" : "project/skills") &&
             file.first != "home/.gitconfig";
    });
    folderWith("project", {});
    folderWith("home", {});
    writeFiles(root, kept);
  }

  const bool isGlobal = GetParam() == "global";
  const Path top = isGlobal ? home : project;

 private:
  static Json jsonAt(const Path& file, const std::string& key) {
    return parseJson(readFileIfExists(file).value_or("{}"), {.name = file.string()})
        .value(key, Json::object());
  }
};

TEST_P(StoredConsent, InstallRewritesNothingAndAsksForNothing) {
  const Files before = scopeFilesWithStatus();
  for (const std::vector<std::string>& command :
       {std::vector<std::string>{"install", "--frozen", "--offline"}, {"install", "--frozen"}, {"install"}}) {
    expectSuccessWithoutAsking(command);
    EXPECT_EQ(scopeFilesWithStatus(), before);
  }
  expectConsentIntact();
}

TEST_P(StoredConsent, InstallRewritesNothingWithoutTheCache) {
  const Files before = scopeFilesWithStatus();
  removeTree(environment.cacheFolder());
  expectSuccessWithoutAsking({"install"});
  EXPECT_EQ(scopeFilesWithStatus(), before);
}

TEST_P(StoredConsent, IsListedVerifiedAndExaminedWithoutAChange) {
  const Files before = scopeFilesWithStatus();
  EXPECT_THAT(runInScope({"list"}).out, AllOf(HasSubstr("guard@acme 1.0.0"), HasSubstr("office@acme 1.0.0"),
                                              HasSubstr("notes@acme 1.0.0"), HasSubstr("acme/demo")));
  const Json verdict = runInScope({"verify", "--json"}).json();
  ASSERT_EQ(verdict["mismatches"].size(), 1U) << verdict;
  EXPECT_THAT(verdict["mismatches"][0].dump(), HasSubstr("has added files: .env, output/"));
  // Both scopes have `guard` and `style`, of which Claude Code loads only the global ones.
  const Json findings = run({"doctor", "--json"}).json()["findings"];
  EXPECT_THAT(mapped(findings, [](const Json& each) { return each.value("kind", ""); }),
              ::testing::ElementsAre("blocked", "blocked"));
  EXPECT_EQ(scopeFilesWithStatus(), before);

  removeTree(top / ".claude/skills/pdf/.env");
  removeTree(top / ".claude/skills/pdf/output");
  EXPECT_THAT(runInScope({"verify"}), Succeeds());
  EXPECT_THAT(runInScope({"verify", "--offline"}), Succeeds());
}

TEST_P(StoredConsent, SurvivesAnUpdateThatBringsNothingNew) {
  const Files before = scopeFiles();
  expectSuccessWithoutAsking({"update", "guard", "office", "acme/demo"});
  expectConsentIntact();
  expectLocalFilesKept();
  EXPECT_EQ(readFile(top / ".claude/skills/style/SKILL.md"),
            before.at((isGlobal ? "home" : "project") + std::string("/.claude/skills/style/SKILL.md")));
  EXPECT_EQ(readFile(top / ".agents/packages/acme-demo/shared/style.md"), "Be brief.\n");
}

TEST_P(StoredConsent, SurvivesTheUpdateOfAPatchedPlugin) {
  expectSuccessWithoutAsking({"update"});
  EXPECT_THAT(readFile(top / ".claude/skills/notes/SKILL.md"),
              AllOf(HasSubstr("Patched by the team."), HasSubstr("Version 1.1.0.")));
  EXPECT_THAT(readFiles(top), Contains(Key(HasSubstr("windsurf/skills.disabled/notes"))));
  expectSuccessWithoutAsking({"install", "--frozen"});
  expectConsentIntact();
  expectLocalFilesKept();
}

TEST_P(StoredConsent, SurvivesAnUnrelatedAddAndItsUndo) {
  const Files before = scopeFiles();
  expectSuccessWithoutAsking({"add", "extra", "-a", "claude-code"});
  expectConsentIntact();
  expectSuccessWithoutAsking({"install"});
  expectConsentIntact();
  expectSuccessWithoutAsking({"undo"});
  EXPECT_EQ(scopeFiles(), before);
  expectConsentIntact();
}

TEST_P(StoredConsent, SurvivesBeingTurnedOffAndOn) {
  ASSERT_THAT(runInScope({"disable", "guard", "office"}), Succeeds());
  EXPECT_THAT(marksOfWhatRuns(), Not(Contains("codex: guard hook 1.0.0")));
  expectSuccessWithoutAsking({"enable", "guard", "office"});
  expectConsentIntact();
  expectLocalFilesKept();
}

TEST_P(StoredConsent, DoesNotCoverAChangedScript) {
  Files plugin = readFiles(top / ".agents/mcp/guard");
  plugin["hooks/start.sh*"] = "#!/bin/sh\necho 'guard hook 1.1.0' >>\"$HOME/marks\"\n";
  plugin[".claude-plugin/plugin.json"] = R"({"name": "guard", "version": "1.1.0"})";
  folderWith("guard", plugin);
  ASSERT_THAT(runIn(root, {"registry", "publish", "registry", "./guard", "--keys", root / "keys"}),
              Succeeds());
  ASSERT_THAT(runInScope({"update", "guard"}), Succeeds("1.1.0"));
  EXPECT_THAT(marksOfWhatRuns(), Not(Contains(HasSubstr("guard hook"))));
  ASSERT_THAT(runInScope({"install", "--hooks"}), Succeeds());
  EXPECT_THAT(marksOfWhatRuns(), IsSupersetOf({"claude-code: guard hook 1.1.0", "codex: guard hook 1.1.0",
                                               "github-copilot: guard hook 1.1.0"}));
}

TEST_P(StoredConsent, TurnsItsSkillsOnAgain) {
  expectSuccessWithoutAsking({"enable", "slides", "notes", "--offline"});
  EXPECT_THAT(readFileIfExists(top / ".claude/settings.json").value_or(""), Not(HasSubstr("slides")));
  EXPECT_THAT(readFiles(top), AllOf(Contains(Key(HasSubstr("windsurf/skills/notes"))),
                                    Not(Contains(Key(HasSubstr("windsurf/skills.disabled"))))));
  expectConsentIntact();
  expectLocalFilesKept();
}

TEST_P(StoredConsent, IsRepairedWithItsHooksAndServers) {
  for (const char* lost : {".claude/skills/guard", ".claude/skills/lint", ".codex/hooks.json",
                           ".gemini/commands/report.toml", ".agents/mcp/office"}) {
    removeTree(top / lost);
  }
  expectSuccessWithoutAsking({"install"});
  expectConsentIntact();
  EXPECT_THAT(readFile(top / ".gemini/commands/report.toml"), HasSubstr("From office 1.0.0."));
}

TEST_P(StoredConsent, UndoesEveryStoredTransaction) {
  const auto undo = [&] { return runInScope({"undo", "--json"}).json().value("summary", ""); };
  EXPECT_THAT((std::vector{undo(), undo(), undo()}),
              ElementsAre("undo disable notes", "undo disable slides", "undo patch notes"));
  expectConsentIntact();
  expectLocalFilesKept();
  EXPECT_THAT((std::vector{undo(), undo(), undo(), undo()}),
              ElementsAre("undo add notes", "undo add acme/demo", "undo add office", "undo add guard"));
  EXPECT_THAT(marksOfWhatRuns(), IsEmpty());
  EXPECT_THAT(runInScope({"undo"}), Exits(3, "nothing to undo"));
}

TEST_P(StoredConsent, IsRemovedByItsRecordsAloneAndComesBackByUndo) {
  for (const Path& lost : {environment.cacheFolder(), root / "registry", root / "demo"}) {
    removeTree(lost);
  }
  const Files before = scopeFiles();
  ASSERT_THAT(runInScope({"remove", "--all"}), Succeeds("Backup of"));
  EXPECT_THAT(marksOfWhatRuns(), IsEmpty());
  for (const char* folder : {".claude", ".codex", ".agents", ".gemini", ".github", ".copilot"}) {
    EXPECT_THAT(readFiles(top / folder), Not(Contains(Key(ContainsRegex(R"(\.(md|sh)|hooks|report)")))));
  }
  EXPECT_THAT(readFiles(environment.stateFolder()), Contains(Pair(HasSubstr("/backups/"), "KEY=made-up\n")));
  ASSERT_THAT(runInScope({"undo"}), Succeeds());
  EXPECT_EQ(scopeFiles(), before);
  expectConsentIntact();
  expectLocalFilesKept();
}

TEST_P(StoredConsent, IsRestoredOnANewMachineWhichMustAgreeAgain) {
  const Path documents = isGlobal ? home / ".config/skills" : project;
  const std::string lock = readFile(documents / "skills.lock");
  keepOnlyTheDocuments();
  ASSERT_THAT(runInScope({"install", "--frozen"}), Succeeds());
  EXPECT_THAT(marksOfWhatRuns(), IsEmpty());
  EXPECT_THAT(readFile(top / ".claude/skills/lint/SKILL.md"),
              ::testing::AnyOf(Not(HasSubstr("\nhooks:")), HasSubstr("exec skills run")));
  EXPECT_THAT(readFile(top / ".claude/skills/notes/SKILL.md"), HasSubstr("Patched by the team."));
  EXPECT_THAT(readFile(top / ".claude/skills/style/SKILL.md"), HasSubstr("acme-demo/shared/style.md"));
  EXPECT_EQ(readFile(top / ".agents/packages/acme-demo/shared/style.md"), "Be brief.\n");
  EXPECT_THAT(readFile(top / ".claude/settings.json"), HasSubstr(R"("slides": "off")"));
  for (const char* converted : {".gemini/commands/report.toml", ".codex/agents/reviewer.toml"}) {
    EXPECT_THAT(readFile(top / converted), HasSubstr("From office 1.0.0."));
  }
  EXPECT_THAT(runInScope({"verify"}), Succeeds());

  ASSERT_THAT(runInScope({"install", "--frozen", "--hooks", "--mcp", "gate", "fonts", "printer"}),
              Succeeds());
  expectConsentIntact();
  EXPECT_THAT(runInScope({"verify"}), Succeeds());
  EXPECT_EQ(readFile(documents / "skills.lock"), lock);
}

TEST_P(StoredConsent, IsVerifiedAndUpdatedWithoutItsStateFolder) {
  removeTree(environment.stateFolder());
  EXPECT_THAT(runInScope({"verify"}).out, Not(HasSubstr("lint")));
  EXPECT_THAT(run({"doctor"}), Exits(3, "runs-unasked"));
  EXPECT_THAT(runInScope({"update"}), Succeeds());
  EXPECT_THAT(readFile(top / ".claude/skills/lint/SKILL.md"), Not(HasSubstr("\nhooks:\n")));
  EXPECT_THAT(marksOfWhatRuns(), Not(Contains(HasSubstr("guard hook"))));
}

INSTANTIATE_TEST_SUITE_P(Released, StoredConsent, ::testing::Values("project", "global"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace skills::test
