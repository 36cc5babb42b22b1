#include "tests/end-to-end/released/stored_state.hpp"

#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Key;
using ::testing::Not;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;

class StoredByRelease : public SandboxTest {
 protected:
  StoredByRelease() { unpackStoredState(*this, "0.1.0"); }

  Outcome runRegistry(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "registry");
    arguments.insert(arguments.end(), {"--keys", root / "keys"});
    return runIn(root, arguments);
  }
};

/// The fixture's project and global scope hold the same plugins. The parameter names the scope.
class StoredScope : public StoredByRelease, public ::testing::WithParamInterface<std::string> {
 protected:
  Outcome runInScope(std::vector<std::string> arguments) const {
    if (GetParam() == "global") {
      arguments.emplace_back("-g");
    }
    return run(arguments);
  }

  /// What is in the scope, apart from the program's own folders.
  Files scopeFiles() const {
    Files files = readFiles(top);
    std::erase_if(files, [](const auto& file) {
      return file.first.starts_with(".local/") || file.first.starts_with(".cache/") ||
             file.first.starts_with(".config/") || file.first == ".gitconfig";
    });
    return files;
  }

  std::vector<std::string> listed() const {
    std::vector<std::string> names;
    for (const Json& row : runInScope({"list", "--json"}).json()) {
      EXPECT_EQ(row["managed"], true) << row;
      names.push_back(row["name"]);
    }
    return names;
  }

  void expectOnlyTheEditDiffers() const {
    const Json verdict = runInScope({"verify", "--json"}).json();
    EXPECT_THAT(verdict["mismatches"], Not(IsEmpty()));
    for (const Json& mismatch : verdict["mismatches"]) {
      EXPECT_THAT(mismatch["path"].get<std::string>(), EndsWith("/skills/pdf")) << mismatch;
    }
  }

  const Path top = GetParam() == "global" ? home : project;
  const Path serversFile = top / (GetParam() == "global" ? ".claude.json" : ".mcp.json");
  const Path editedFile = top / ".claude/skills/pdf/SKILL.md";
};

TEST_P(StoredScope, IsListedAndVerifiedAndReadingChangesNothing) {
  const Files before = scopeFiles();
  EXPECT_THAT(listed(), UnorderedElementsAre("alpha", "core", "notes", "pdf", "slides"));
  EXPECT_THAT(runInScope({"list"}).out, AllOf(HasSubstr("office@acme 1.0.0"), HasSubstr("fonts")));
  EXPECT_THAT(runInScope({"verify"}), Exits(3, "edited"));
  expectOnlyTheEditDiffers();
  EXPECT_THAT(runInScope({"diff", "--offline"}), Succeeds("-First line.\n+Edited by the user."));
  EXPECT_EQ(scopeFiles(), before);

  replaceFile(editedFile, replaceAll(readFile(editedFile), "Edited by the user.", "First line."));
  EXPECT_THAT(runInScope({"verify"}), Succeeds("5 skills"));
}

TEST_P(StoredScope, KeepsItsHistoryAndBackups) {
  const Json history = runInScope({"history", "--json"}).json();
  std::vector<std::string> summaries;
  for (const Json& entry : history) {
    summaries.push_back(entry["summary"]);
  }
  ASSERT_THAT(summaries, ElementsAre("disable core --manual", "disable notes", "disable slides", "add notes",
                                     "add office", "update"));
  const Json& backups = history[3]["backups"];
  ASSERT_EQ(backups.size(), 1U);
  EXPECT_EQ(backups[0]["original"], (top / ".claude/skills/notes").string());
  EXPECT_THAT(readFile(Path(backups[0]["keptAt"].get<std::string>()) / "SKILL.md"),
              HasSubstr("Written by the user."));
  EXPECT_EQ(runInScope({"history", "--backups", "--json"}).json().size(), 1U);
}

TEST_P(StoredScope, UpdatesWithItsEditAndItsSwitches) {
  // The stored version is then the only base for the merge.
  removeTree(environment.cacheFolder());
  EXPECT_THAT(runInScope({"outdated"}), Succeeds("1.1.0"));
  ASSERT_THAT(runInScope({"update", "--mcp", "fonts", "printer"}), Succeeds("1.0.0 -> 1.1.0"));
  EXPECT_THAT(readFile(editedFile), AllOf(HasSubstr("Edited by the user."), HasSubstr("Version 1.1.0.")));
  EXPECT_THAT(readFile(top / ".claude/skills/alpha/SKILL.md"), HasSubstr("Second commit."));
  EXPECT_THAT(readFile(top / ".claude/commands/report.md"), HasSubstr("1.1.0"));
  EXPECT_THAT(readFile(top / ".claude/agents/reviewer.md"), HasSubstr("1.1.0"));
  EXPECT_THAT(readFile(top / ".agents/mcp/office/server/main.sh"), HasSubstr("1.1.0"));
  EXPECT_THAT(readFile(serversFile), HasSubstr("office-1.1.0"));
  EXPECT_THAT(readFile(top / ".claude/settings.json"), HasSubstr(R"("slides": "off")"));
  EXPECT_THAT(readFile(top / ".claude/skills/core/SKILL.md"), HasSubstr("disable-model-invocation"));
  EXPECT_THAT(scopeFiles(), Contains(Key(HasSubstr("windsurf/skills.disabled/notes"))));
  expectOnlyTheEditDiffers();
  EXPECT_THAT(runInScope({"update"}), Succeeds("Nothing to change"));
}

TEST_P(StoredScope, TurnsItsSkillsOnAgain) {
  ASSERT_THAT(runInScope({"enable", "slides", "notes", "core", "--offline"}), Succeeds());
  EXPECT_FALSE(statusOf(top / ".claude/settings.json").exists());
  EXPECT_THAT(readFile(top / ".claude/skills/core/SKILL.md"), Not(HasSubstr("disable-model-invocation")));
  EXPECT_THAT(scopeFiles(), AllOf(Contains(Key(HasSubstr("windsurf/skills/notes"))),
                                  Not(Contains(Key(HasSubstr("skills.disabled"))))));
  expectOnlyTheEditDiffers();
}

TEST_P(StoredScope, IsRepairedFromItsStoredVersions) {
  const Files before = scopeFiles();
  for (const Path& lost : {top / ".claude/skills/slides", top / ".claude/commands/report.md", serversFile,
                           environment.cacheFolder(), root / "registry"}) {
    removeTree(lost);
  }
  EXPECT_THAT(run({"doctor", "--fix", "--offline"}).out, HasSubstr("Done."));
  EXPECT_EQ(scopeFiles(), before);
}

TEST_P(StoredScope, UndoesEveryStoredTransaction) {
  const auto undo = [&](const std::string& summary) {
    const Json result = runInScope({"undo", "--json"}).json();
    EXPECT_EQ(result["summary"], "undo " + summary);
    return result["backups"].size();
  };
  EXPECT_EQ(undo("disable core --manual"), 0U);
  EXPECT_THAT(readFile(top / ".claude/skills/core/SKILL.md"), Not(HasSubstr("disable-model-invocation")));
  EXPECT_EQ(undo("disable notes"), 0U);
  EXPECT_THAT(scopeFiles(), Contains(Key(HasSubstr("windsurf/skills/notes"))));
  EXPECT_EQ(undo("disable slides"), 0U);
  EXPECT_FALSE(statusOf(top / ".claude/settings.json").exists());
  expectOnlyTheEditDiffers();
  EXPECT_EQ(undo("add notes"), 0U);
  EXPECT_THAT(readFile(top / ".claude/skills/notes/SKILL.md"), HasSubstr("Written by the user."));
  EXPECT_EQ(undo("add office"), 1U) << "the edit goes to a backup";
  EXPECT_FALSE(statusOf(serversFile).exists());
  EXPECT_FALSE(statusOf(top / ".claude/commands").exists());
  EXPECT_EQ(undo("update"), 0U);
  EXPECT_EQ(readLink(top / ".claude/skills/alpha"), "../../.agents/skills/alpha");
  EXPECT_FALSE(statusOf(top / "skills.lock").exists());
  EXPECT_THAT(runInScope({"undo"}), Exits(3, "nothing to undo"));
}

TEST_P(StoredScope, UndoesANewTransactionAndThenAStoredOne) {
  const Files before = scopeFiles();
  ASSERT_THAT(runInScope({"remove", "office"}), Succeeds());
  ASSERT_THAT(runInScope({"undo"}), Succeeds());
  EXPECT_EQ(scopeFiles(), before);
  EXPECT_THAT(runInScope({"undo"}), Succeeds("undo disable core"));
  expectOnlyTheEditDiffers();
}

TEST_P(StoredScope, IsRemovedByItsRecordsAlone) {
  for (const Path& lost : {environment.cacheFolder(), root / "registry", root / "demo"}) {
    removeTree(lost);
  }
  ASSERT_THAT(runInScope({"remove", "office"}), Succeeds("Backup of"));
  EXPECT_THAT(listed(), UnorderedElementsAre("alpha", "notes"));
  ASSERT_THAT(runInScope({"remove", "--all"}), Succeeds());
  EXPECT_THAT(readFiles(environment.stateFolder()),
              Contains(Pair(HasSubstr("/backups/"), HasSubstr("Edited by the user."))));
  // What is left is the other tool's, or the project's switch in the settings of Codex.
  for (const auto& [path, content] : scopeFiles()) {
    EXPECT_THAT(path, ::testing::AnyOf(".agents/skills/", ".claude/skills/", ".agents/.skill-lock.json",
                                       "skills-lock.json", ".codex/config.toml"));
    EXPECT_THAT(content, Not(::testing::AnyOf(HasSubstr("alpha"), HasSubstr("fonts"))));
  }
}

INSTANTIATE_TEST_SUITE_P(Released, StoredScope, ::testing::Values("project", "global"),
                         [](const auto& test) { return test.param; });

TEST_F(StoredByRelease, AFrozenInstallRestoresTheEditedSkillAndRewritesNothingElse) {
  Files expected = readFiles(project);
  expected[".claude/skills/pdf/SKILL.md"] = expected[".agents/skills/pdf/SKILL.md"];
  ASSERT_THAT(run({"install", "--frozen", "--offline"}), Succeeds("Backup of"));
  EXPECT_EQ(readFiles(project), expected);
  EXPECT_THAT(run({"install"}), Succeeds("Nothing to change"));
  EXPECT_THAT(run({"verify"}), Succeeds());
}

TEST_F(StoredByRelease, TheManifestAndLockRestoreTheProjectOnANewMachine) {
  Files expected = readFiles(project);
  expected[".claude/skills/pdf/SKILL.md"] = expected[".agents/skills/pdf/SKILL.md"];
  Files shared;
  for (const char* file : {"skills.json", "skills.lock", "skills-lock.json"}) {
    shared[file] = expected[file];
  }
  folderWith("project", shared);
  folderWith("home", {{".gitconfig", readFile(home / ".gitconfig")}});
  ASSERT_THAT(run({"install", "--frozen", "--mcp", "fonts", "printer"}), Succeeds());
  // Today's rendering has the server go through the launcher, and converts the prompts for Codex.
  EXPECT_THAT(readFile(project / ".codex/agents/reviewer.toml"), HasSubstr("From office 1.0.0."));
  for (const char* servers : {".mcp.json", ".codex/config.toml"}) {
    EXPECT_THAT(readFile(project / servers), AllOf(HasSubstr("office-1.0.0"), HasSubstr("mcp/printer")));
    expected.erase(servers);
  }
  EXPECT_THAT(readFiles(project), ::testing::IsSupersetOf(expected));
  EXPECT_THAT(run({"verify"}), Succeeds());
}

TEST_F(StoredByRelease, TheGlobalScopeFollowsAMovedHomeFolder) {
  renamePath(home, root / "moved");
  environment.variables["HOME"] = root / "moved";
  EXPECT_EQ(run({"history", "-g", "--json"}).json().size(), 6U);
  ASSERT_THAT(run({"remove", "office", "-g"}), Succeeds("Backup of"));
  EXPECT_FALSE(statusOf(root / "moved/.claude/commands").exists());
  EXPECT_FALSE(statusOf(home).exists());
}

TEST_F(StoredByRelease, TheConfigAndTheCacheStillServe) {
  removeTree(root / "registry/archives");
  EXPECT_THAT(run({"config", "get", "defaultRuntimes"}), Succeeds("claude-code,codex"));
  EXPECT_THAT(run({"config", "get", "cacheSize"}), Succeeds("500"));
  EXPECT_THAT(run({"marketplace", "list"}), Succeeds("acme"));
  EXPECT_THAT(run({"cache", "verify", "--dry-run"}), Succeeds());
  EXPECT_THAT(runIn(newRepository("second"), {"add", "core", "--offline"}), Succeeds("core@acme 1.0.0"));
}

TEST_F(StoredByRelease, TheRegistryKeepsWhatWasYankedAndRevoked) {
  EXPECT_THAT(runIn(root, {"registry", "verify", "registry"}), Succeeds("3 plugins, 6 versions"));
  EXPECT_THAT(run({"add", "notes@1.0.1"}), Exits(3, "yanked"));
  EXPECT_THAT(run({"add", "notes@1.0.2"}), Exits(3, "Reads private files"));
}

TEST_F(StoredByRelease, TheRegistryTakesNewReleasesAndNewKeysAndItsClientFollows) {
  folderWith("notes", {{".claude-plugin/plugin.json", R"({"name": "notes", "version": "1.1.0"})"},
                       {"skills/notes/SKILL.md", skillText("notes", "Newly published.\n")}});
  EXPECT_THAT(runRegistry({"publish", "registry", "./notes", "--version", "1.0.0"}),
              Exits(3, "published already"));
  ASSERT_THAT(runRegistry({"publish", "registry", "./notes"}), Succeeds("notes 1.1.0"));
  ASSERT_THAT(runRegistry({"rotate", "registry", "root"}), Succeeds());
  ASSERT_THAT(runRegistry({"refresh", "registry"}), Succeeds());
  EXPECT_THAT(runIn(root, {"registry", "verify", "registry"}), Succeeds("3 plugins, 7 versions"));
  ASSERT_THAT(run({"update", "notes"}), Succeeds("1.1.0"));
  EXPECT_THAT(readFile(project / ".windsurf/skills.disabled/notes/SKILL.md"), HasSubstr("Newly published."));
}

}  // namespace
}  // namespace skills::test
