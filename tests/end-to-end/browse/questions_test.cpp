#include <csignal>

#include "tests/harness/registry_builder.hpp"
#include "tests/harness/terminal_session.hpp"

namespace skills::test {
namespace {

class Questions : public SandboxTest {
 protected:
  void SetUp() override {
    if (!TerminalSession::available()) {
      GTEST_SKIP() << "tmux is not installed";
    }
  }

  const Path source = folderWith("source", {{"skills/alpha/SKILL.md", skillText("alpha")},
                                            {"skills/beta/SKILL.md", skillText("beta")},
                                            {"skills/gamma/SKILL.md", skillText("gamma")}});
};

TEST_F(Questions, AddAsksForSkillsAgentsAndConsent) {
  const TerminalSession terminal(*this, {"add", source});
  terminal.waitFor("[ ] gamma");
  terminal.press({"Down", "Space"});
  terminal.type("gam ");
  terminal.waitFor("2 ticked");
  terminal.press({"Enter"});
  terminal.waitFor("Install for which agents?");
  terminal.type("windsurf \n");
  terminal.waitFor("Have git ignore");
  terminal.type("n\n");

  terminal.waitFor("Go ahead?");
  EXPECT_THAT(readFiles(project), ::testing::IsEmpty());
  terminal.type("maybe\n");
  terminal.waitFor("Answer y or n.");
  terminal.type("y\n");
  terminal.waitFor("skills follow");
  terminal.type("n\n");
  EXPECT_THAT(terminal.finish(), Succeeds("beta, gamma"));
  EXPECT_TRUE(terminal.restored());
  EXPECT_TRUE(isReachable(project / ".windsurf/skills/beta/SKILL.md"));
  EXPECT_TRUE(isReachable(project / ".claude/skills/gamma/SKILL.md"));
  EXPECT_FALSE(isReachable(project / ".claude/skills/alpha"));
}

TEST_F(Questions, NoEndsWithOneAndChangesNothing) {
  const TerminalSession terminal(*this, {"add", source, "-s", "alpha", "-a", "codex"});
  terminal.waitFor("Have git ignore");
  terminal.type("n\n");
  terminal.waitFor("Go ahead?");
  terminal.type("yx\x7f\x7fn\n");
  EXPECT_THAT(terminal.finish(), Exits(1, "[Y/n] n"));
  EXPECT_THAT(readFiles(project), ::testing::IsEmpty());
}

TEST_F(Questions, EveryWayOutOfAPickerRestoresTheTerminal) {
  for (const std::string way : {"Escape", "C-c", "signal"}) {
    const TerminalSession terminal(*this, {"add", source});
    terminal.waitFor("[ ] gamma");
    way == "signal" ? terminal.sendSignal(SIGTERM) : terminal.press({way});
    EXPECT_THAT(terminal.finish(), way == "signal" ? Exits(128 + SIGTERM) : Exits(1, "cancelled"));
    EXPECT_TRUE(terminal.restored()) << way;
    EXPECT_THAT(readFiles(project), ::testing::IsEmpty());
  }
}

TEST_F(Questions, APassphraseIsNotShown) {
  const TerminalSession terminal(
      *this, {"registry", "init", root / "registry", "--name", "acme", "--keys", root / "keys", "--encrypt"});
  terminal.waitFor("Passphrase");
  terminal.type("hidden-words\n");
  terminal.waitFor("once more");
  terminal.type("hidden-words\n");
  const Outcome outcome = terminal.finish();
  EXPECT_THAT(outcome, Succeeds());
  EXPECT_THAT(outcome.out, ::testing::Not(::testing::HasSubstr("hidden-words")));
}

TEST_F(Questions, ASlowDownloadShowsABar) {
  RegistryBuilder registry(*this);
  registry.publish({.name = "pdf"})
      .serve()
      .addFault({.kind = mock::Fault::Kind::Crawl, .pathContains = "archives/"});
  registry.addTo(*this);
  const TerminalSession terminal(*this, {"add", "pdf", "-y"});
  EXPECT_THAT(terminal.waitFor("━"), ::testing::HasSubstr("% "));
}

TEST_F(Questions, ColourIsForTerminalsAndHonoursNoColor) {
  const auto shown = [&] {
    const TerminalSession terminal(*this, {"nonsense"});
    terminal.finish();
    return terminal.colouredScreen();
  };
  EXPECT_THAT(shown(), ::testing::HasSubstr("\x1b[31m"));
  EXPECT_THAT(run({"nonsense"}).err, ::testing::StartsWith("error: "));
  environment.variables["NO_COLOR"] = "1";
  EXPECT_THAT(shown(), ::testing::StartsWith("error: "));
}

}  // namespace
}  // namespace skills::test
