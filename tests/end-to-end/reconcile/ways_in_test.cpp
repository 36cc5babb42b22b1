// Every command meets the same checks before it writes.

#include "tests/end-to-end/reconcile/reconcile_fixture.hpp"

namespace skills::test {
namespace {

/// What comes to stand against the installed plugin `core`.
enum class Bar { Revoked, NotAllowed, TooNew };

struct WayIn : Named {
  /// Run, and then deleted, while `core` is still welcome.
  std::vector<Words> earlier;
  Words deleted;
  /// Would write `core`.
  Words command;
  /// The command need not restore what is deleted, and then has nothing to refuse.
  bool mayDoNothing = false;
};

class BarredRelease : public ReconcileTest {
 protected:
  BarredRelease() {
    const Time longAgo = currentTime() - std::chrono::days(30);
    TestPlugin core = withEveryPart("core", "1.0.0", "core");
    core.date = currentTime();
    registry.publishAll({core,
                         {.name = "app", .dependencies = {{"core", "^1"}}, .date = longAgo},
                         {.name = "tool", .dependencies = {{"core", "^1"}}, .date = longAgo}});
  }

  /// Returns a word that the refusal must hold.
  std::string raise(Bar bar) {
    switch (bar) {
      case Bar::Revoked:
        registry.revoke("core", "1.0.0", "Reads private files");
        return "revoked";
      case Bar::NotAllowed:
        imposePolicy({{"allowedSources", {"starter"}}});
        return "allowedSources";
      case Bar::TooNew:
        break;
    }
    imposePolicy({{"minimumReleaseAge", "7d"}});
    return "minimumReleaseAge";
  }
};

class WaysIn : public BarredRelease, public ::testing::WithParamInterface<WayIn> {
 protected:
  void expectRefusal(Bar bar) {
    for (const Words& command : GetParam().earlier) {
      given(command);
    }
    for (const std::string& path : GetParam().deleted) {
      removeTree(project / path);
    }
    const std::string cause = raise(bar);
    const Files before = readFiles(project);
    const Outcome outcome = run(GetParam().command);
    if (outcome.exitCode != 0 || !GetParam().mayDoNothing) {
      EXPECT_THAT(outcome, Exits(3, cause));
    }
    // A recall takes files away, and nothing may write one.
    const Files after = readFiles(project);
    EXPECT_THAT(before, ::testing::IsSupersetOf(after));
    EXPECT_TRUE(after == before || outcome.err.find("so it was taken out") != std::string::npos) << outcome;
  }
};

TEST_P(WaysIn, WriteNoRevokedRelease) {
  expectRefusal(Bar::Revoked);
}

TEST_P(WaysIn, WriteNothingFromASourceThatIsNotAllowed) {
  expectRefusal(Bar::NotAllowed);
}

TEST_P(WaysIn, WriteNoReleaseThatIsTooNew) {
  expectRefusal(Bar::TooNew);
}

std::vector<WayIn> waysIn() {
  const Words forCodex{"add", "app", "-a", "codex"};
  const Words forClaude{"add", "app", "-a", "claude-code"};
  const Words skill{".agents/skills/core"};
  const Words fix{"doctor", "--fix"};
  return {
      {{"AddForAnotherAgent"}, {forCodex}, {}, forClaude},
      {{"AddAnotherDependant"}, {forCodex}, {}, {"add", "tool", "-a", "claude-code"}},
      {{"AddAgain"}, {forCodex}, skill, forCodex, true},
      {{"AddWithForce"}, {forCodex}, {}, {"add", "app", "-a", "claude-code", "--force"}},
      {{"AddItsServer"}, {forCodex}, {}, {"add", "core", "--mcp", "core"}},
      {{"Install"}, {forCodex}, skill, {"install"}},
      {{"InstallFrozen"}, {forCodex}, skill, {"install", "--frozen"}},
      {{"Update"}, {forCodex}, skill, {"update"}, true},
      {{"EnableWhatWasDeleted"}, {forCodex, {"disable", "core"}}, skill, {"enable", "core"}},
      {{"EnableWhatIsParked"},
       {{"add", "app", "-a", "windsurf"}, {"disable", "core"}},
       {},
       {"enable", "core"}},
      {{"KeepToExplicitCalls"}, {forCodex}, skill, {"disable", "core", "--manual"}},
      {{"FixASkill"}, {forCodex}, skill, fix},
      {{"FixACommand"}, {forClaude}, {".claude/commands/core.md"}, fix},
      {{"FixAServer"}, {{"add", "core", "--mcp", "core", "-a", "claude-code"}}, {".mcp.json"}, fix},
      {{"UndoARemoval"}, {forCodex, {"remove", "app"}}, {}, {"undo"}},
      {{"UndoARemovalForOneAgent"}, {forCodex, forClaude, {"remove", "app", "-a", "codex"}}, {}, {"undo"}}};
}

INSTANTIATE_TEST_SUITE_P(Each, WaysIn, ::testing::ValuesIn(waysIn()), byName);

TEST_F(BarredRelease, IsNotWrittenInTheGlobalScope) {
  given({"add", "app", "-a", "codex", "-g"});
  raise(Bar::Revoked);
  EXPECT_THAT(run({"add", "app", "-a", "claude-code", "-g"}), Exits(3, "revoked"));
  EXPECT_FALSE(isReachable(home / ".claude/skills/core"));
}

TEST_F(BarredRelease, IsNotBroughtBackByUndoingTheUpdateThatReplacedIt) {
  given({"add", "app", "-a", "codex"});
  registry.publish({"core", "1.0.1"});
  raise(Bar::Revoked);
  given({"update"});
  EXPECT_THAT(run({"undo"}), Exits(3, "revoked"));
  EXPECT_THAT(locked(), ElementsAre("app 1.0.0", "core 1.0.1"));
}

TEST_F(BarredRelease, IsNotRestoredInPassingByARemoval) {
  given({"add", "app", "-a", "codex", "claude-code"});
  removeTree(project / ".agents/skills/core");
  raise(Bar::Revoked);
  EXPECT_THAT(run({"remove", "app", "-a", "claude-code"}), AnyOf(Succeeds(), Exits(3, "revoked")));
  EXPECT_FALSE(isReachable(project / ".agents/skills/core"));
}

TEST_F(BarredRelease, CanStillBeTurnedOffAndRemoved) {
  given({"add", "app", "-a", "codex", "windsurf"});
  raise(Bar::Revoked);
  raise(Bar::NotAllowed);
  EXPECT_THAT(run({"disable", "core"}), Succeeds());
  EXPECT_FALSE(isReachable(project / ".windsurf/skills/core"));
  EXPECT_THAT(run({"remove", "app"}), Succeeds());
  EXPECT_THAT(readFiles(project), IsEmpty());
}

TEST_F(BarredRelease, IsNotCopiedWhereThePolicyRequiresAnAnswerAndNoneCanBeHad) {
  given({"add", "app", "-a", "codex"});
  given({"add", "tool", "-a", "codex"});
  given({"remove", "tool"});
  removeTree(project / ".agents/skills/core");
  imposePolicy({{"requireRevocationCheck", true}});
  registry.serve().addFault({.status = 403});
  const Files before = readFiles(project);
  for (const Words& command : {Words{"enable", "core", "--manual", "--offline"},
                               {"doctor", "--fix", "--offline"},
                               {"add", "app", "-a", "claude-code", "--offline"},
                               {"undo"}}) {
    EXPECT_THAT(run(command), Exits(3, "policy")) << command[0];
    ASSERT_EQ(readFiles(project), before) << command[0];
  }
}

TEST_F(BarredRelease, IsNotWrittenByBrowse) {
  if (!TerminalSession::available()) {
    GTEST_SKIP() << "tmux is not installed";
  }
  given({"add", "app", "-a", "codex"});
  raise(Bar::Revoked);
  const TerminalSession terminal(*this, {"browse", "tool", "--marketplace", "acme", "-a", "claude-code"});
  terminal.waitFor("tool 1.0.0");
  terminal.press({"Enter"});
  EXPECT_THAT(terminal.waitFor("revoked"), Not(HasSubstr("Go ahead?")));
  EXPECT_FALSE(isReachable(project / ".claude"));
}

using UnsignedSource = ReconcileTest;

TEST_F(UnsignedSource, IsWrittenByNoCommandOnceOnlySignedPluginsAreAllowed) {
  const std::string url =
      pushed("upstream", {{"skills/a/SKILL.md", skillText("a")}, {"skills/b/SKILL.md", skillText("b")}});
  given({"add", url, "-s", "*", "-a", "codex"});
  given({"remove", "-s", "b"});
  removeTree(project / ".agents/skills/a");
  imposePolicy({{"signedOnly", true}});
  const Files before = readFiles(project);
  for (const Words& command : {Words{"install"},
                               {"update"},
                               {"add", url, "-a", "claude-code"},
                               {"doctor", "--fix"},
                               {"enable", "a", "--manual"},
                               {"undo"}}) {
    EXPECT_THAT(run(command), Exits(3, "signedOnly")) << command[0];
    ASSERT_EQ(readFiles(project), before) << command[0];
  }
}

TEST_F(UnsignedSource, IsNotCopiedForAnotherAgentBySync) {
  const std::string url = pushed("upstream", {{"skills/a/SKILL.md", skillText("a")}});
  writeFiles(project, {{"package.json", prettyJson({{"skills", {url}}})}});
  given({"sync", "-a", "codex"});
  imposePolicy({{"signedOnly", true}});
  EXPECT_THAT(run({"sync", "-a", "codex", "claude-code"}), Exits(3, "signedOnly"));
  EXPECT_FALSE(isReachable(project / ".claude/skills/a"));
}

}  // namespace
}  // namespace skills::test
