// Every part has one owner, and what one scope or agent records is safe from another.

#include "tests/end-to-end/reconcile/reconcile_fixture.hpp"

namespace skills::test {
namespace {

struct PartKind : Named {
  std::string inPlugin;
  std::string inProject;
  std::string lockKey;
};

/// The plugins `first` and `second` each have a skill of their own, and one part called `go`.
class TwoOwners : public ReconcileTest, public ::testing::WithParamInterface<PartKind> {
 protected:
  TwoOwners() {
    publish("first", "1.0.0");
    publish("second", "1.0.0");
    given(adding("first"));
  }

  void publish(const std::string& name, const std::string& version) {
    const std::string& part = GetParam().inPlugin;
    registry.publish({name,
                      version,
                      {{part, withEveryPart(name, version, "go").files.at(part)},
                       {fmt::format("skills/{}/SKILL.md", name), skillText(name, version)}}});
  }

  static Words adding(const std::string& plugin, const Words& options = {}) {
    Words command{"add", plugin, "--layout", "loose", "-a", "claude-code"};
    if (GetParam().lockKey == "mcp") {
      append(command, Words{"-s", "*", "--mcp", "go"});
    }
    append(command, options);
    return command;
  }

  void expectSoleOwner(const std::string& plugin) const {
    Words owners;
    for (const Json& entry : readJson(project / "skills.lock").value("plugins", Json::object())) {
      const Json parts = entry.value(GetParam().lockKey, Json::object());
      if (parts.contains("go") || parts.contains("go.md")) {
        owners.push_back(entry["name"]);
      }
    }
    EXPECT_THAT(owners, ElementsAre(plugin));
    EXPECT_THAT(readFile(project / GetParam().inProject), HasSubstr(plugin + " 1."));
    EXPECT_THAT(run({"verify"}), Succeeds());
    EXPECT_THAT(run({"install", "--frozen"}), Succeeds("Nothing to change"));
    EXPECT_TRUE(cloneGetsTheSameParts(*this));
  }
};

TEST_P(TwoOwners, ForceMovesThePartAndUndoMovesItBack) {
  EXPECT_THAT(run(adding("second")), Exits(3, "first@acme"));
  ASSERT_THAT(run(adding("second", {"--force"})), Succeeds());
  expectSoleOwner("second");
  ASSERT_THAT(run({"undo"}), Succeeds());
  expectSoleOwner("first");
}

TEST_P(TwoOwners, AnUpdateOfBothLeavesThePartWithItsOwner) {
  given(adding("second", {"--force"}));
  publish("first", "1.1.0");
  publish("second", "1.1.0");
  EXPECT_THAT(run(GetParam().lockKey == "mcp" ? Words{"update", "--mcp", "go"} : Words{"update"}),
              Succeeds());
  EXPECT_THAT(locked(), ElementsAre("first 1.1.0", "second 1.1.0"));
  expectSoleOwner("second");
}

TEST_P(TwoOwners, TheManifestAloneGivesThePartToTheSameOwner) {
  given(adding("second", {"--force"}));
  removeTree(project / "skills.lock");
  EXPECT_THAT(run({"install"}), Succeeds());
  expectSoleOwner("second");
}

TEST_P(TwoOwners, TheFormerOwnerCanTakeThePartBack) {
  given(adding("second", {"--force"}));
  EXPECT_THAT(run(adding("first", {"-s", "*", "--force"})), Succeeds());
  expectSoleOwner("first");
}

TEST_P(TwoOwners, RemovingEitherKeepsTheLockTrue) {
  given(adding("second", {"--force"}));
  ASSERT_THAT(run({"remove", "first"}), Succeeds());
  expectSoleOwner("second");
  given({"undo"});
  ASSERT_THAT(run({"remove", "second"}), Succeeds());
  EXPECT_THAT(run({"verify"}), Succeeds());
  EXPECT_TRUE(cloneGetsTheSameParts(*this));
}

INSTANTIATE_TEST_SUITE_P(
    Each, TwoOwners,
    ::testing::Values(PartKind{{"Skill"}, "skills/go/SKILL.md", ".claude/skills/go/SKILL.md", "skills"},
                      PartKind{{"Command"}, "commands/go.md", ".claude/commands/go.md", "commands"},
                      PartKind{{"Subagent"}, "agents/go.md", ".claude/agents/go.md", "subagents"},
                      PartKind{{"Server"}, ".mcp.json", ".mcp.json", "mcp"}),
    byName);

class SharedFolder : public ReconcileTest {
 protected:
  SharedFolder() {
    registry.publishAll({withEveryPart("kit", "1.0.0", "go"), withEveryPart("rival", "1.0.0", "go")});
  }

  /// The home folder is a git repository, as for dotfiles, and so a project too.
  Outcome runAtHome(const Words& arguments) const { return runIn(newRepository("home"), arguments); }

  /// A second claim on the folder may be shared or refused.
  static auto sharedOrRefused() { return AnyOf(Succeeds(), Exits(3)); }
};

TEST_F(SharedFolder, AProjectAtHomeDoesNotDeleteWhatTheGlobalScopeRecords) {
  given({"add", "kit", "-g", "-a", "claude-code"});
  EXPECT_THAT(runAtHome({"add", "kit", "-a", "claude-code"}), sharedOrRefused());
  EXPECT_THAT(runAtHome({"remove", "kit"}), sharedOrRefused());
  EXPECT_THAT(run({"verify", "-g"}), Succeeds("1 skill"));
}

TEST_F(SharedFolder, TheGlobalScopeDoesNotDeleteWhatAProjectAtHomeRecords) {
  ASSERT_THAT(runAtHome({"add", "kit", "-a", "claude-code"}), Succeeds());
  EXPECT_THAT(run({"add", "kit", "-g", "-a", "claude-code"}), sharedOrRefused());
  EXPECT_THAT(run({"remove", "kit", "-g"}), sharedOrRefused());
  EXPECT_THAT(runAtHome({"verify"}), Succeeds("1 skill"));
}

TEST_F(SharedFolder, AProjectDoesNotOverwriteWhatTheGlobalScopeRecords) {
  given({"add", "kit", "-g", "-a", "claude-code"});
  EXPECT_THAT(runAtHome({"add", "rival", "-a", "claude-code"}), Exits(3));
  EXPECT_THAT(run({"verify", "-g"}), Succeeds("1 skill"));
}

TEST_F(SharedFolder, ADirectoryScopeDoesNotDeleteWhatTheProjectRecords) {
  given({"add", "kit", "-a", "codex"});
  EXPECT_THAT(run({"add", "kit", "--dir", ".agents/skills"}), sharedOrRefused());
  EXPECT_THAT(run({"remove", "kit", "--dir", ".agents/skills"}), sharedOrRefused());
  EXPECT_THAT(run({"verify"}), Succeeds("1 skill"));
}

TEST_F(SharedFolder, UndoInOneScopeDoesNotDeleteWhatAnotherRecords) {
  given({"add", "kit", "--dir", home / ".claude/skills"});
  const Outcome second = run({"add", "kit", "-g", "-a", "claude-code"});
  EXPECT_THAT(second, sharedOrRefused());
  EXPECT_THAT(run({"undo", "--dir", home / ".claude/skills"}), sharedOrRefused());
  EXPECT_THAT(run({"verify", "-g"}), Succeeds(second.exitCode == 0 ? "1 skill" : "0 skills"));
}

TEST_F(SharedFolder, AnAgentWhoseFolderBecameALinkDoesNotDeleteAnothersSkill) {
  given({"add", "kit", "-a", "claude-code", "codex"});
  writeFiles(project, {{".claude/skills", "-> ../.agents/skills"}});
  EXPECT_THAT(run({"remove", "kit", "-a", "claude-code"}), Succeeds());
  EXPECT_TRUE(isReachable(project / ".agents/skills/go/SKILL.md"));
  EXPECT_THAT(run({"verify"}), Succeeds("1 skill"));
}

TEST_F(SharedFolder, APluginWhoseFolderBecameALinkDoesNotDeleteAnothersSkill) {
  given({"add", "kit", "-a", "codex"});
  given({"add", "rival", "-a", "claude-code"});
  writeFiles(project, {{".claude/skills", "-> ../.agents/skills"}});
  EXPECT_THAT(run({"remove", "rival"}), sharedOrRefused());
  EXPECT_THAT(readFileIfExists(project / ".agents/skills/go/SKILL.md").value_or(""), HasSubstr("kit 1.0.0"));
}

TEST_F(SharedFolder, AnAgentMovedByAVariableDoesNotDeleteAnothersSkill) {
  environment.variables["CODEX_HOME"] = home / ".claude";
  given({"add", "kit", "-g", "-a", "claude-code", "codex"});
  environment.variables.erase("CODEX_HOME");
  EXPECT_THAT(run({"remove", "kit", "-g", "-a", "codex"}), Succeeds());
  EXPECT_THAT(run({"verify", "-g"}), Succeeds("1 skill"));
}

TEST_F(SharedFolder, AServerStaysInAFileThatTwoAgentsRead) {
  given({"add", "kit", "--mcp", "go", "-a", "claude-code", "github-copilot"});
  EXPECT_THAT(run({"remove", "kit", "-a", "github-copilot"}), Succeeds());
  EXPECT_THAT(readFile(project / ".mcp.json"), HasSubstr("kit 1.0.0"));
  EXPECT_TRUE(cloneGetsTheSameParts(*this));
}

}  // namespace
}  // namespace skills::test
