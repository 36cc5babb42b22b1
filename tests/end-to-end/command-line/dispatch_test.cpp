#include "support/json/json.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

using ::testing::HasSubstr;

class CommandLine : public SandboxTest {
 protected:
  /// Runs a line of shell in which "$0" is the program.
  Outcome shell(const std::string& line) const {
    return execute(project, {"bash", "-o", "pipefail", "-c", line, builtProgram("skills")});
  }
};

TEST_F(CommandLine, PrintsTheBareVersion) {
  EXPECT_THAT(run({"--version"}).out, ::testing::MatchesRegex("[0-9]+\\.[0-9]+\\.[0-9]+\n"));
  EXPECT_EQ(run({"-v"}).out, run({"--version"}).out);
}

TEST_F(CommandLine, HelpAnywhereRunsNothing) {
  EXPECT_THAT(run({}), Succeeds("Usage: skills COMMAND"));
  for (const auto& words : std::vector<std::vector<std::string>>{
           {"add", "find-skills", "-y", "--nonsense", "-h"}, {"--help", "a"}, {"help", "add"}}) {
    const Outcome outcome = run(words);
    EXPECT_THAT(outcome, Succeeds("Usage: skills add"));
    EXPECT_THAT(outcome.out, HasSubstr("Examples:"));
  }
  EXPECT_THAT(run({"registry", "site", "--help"}), Succeeds("skills registry site DIR --out OUT"));
  EXPECT_THAT(readFiles(project), ::testing::IsEmpty());
  EXPECT_THAT(readFiles(home), ::testing::IsEmpty());
}

TEST_F(CommandLine, AMistakeExitsWithTwoAndTheNextStep) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"serach", "pdf"}, "did you mean `search`?"},
      {{"registry", "stie"}, "did you mean `site`?"},
      {{"registry"}, "needs a command: init"},
      {{"--json", "list"}, "options follow the command"},
      {{"add", "find-skills", "--dry-rnu"}, "did you mean `--dry-run`?"},
      {{"completions", "bash", "zsh"}, "did not expect `zsh`"},
      {{"registry", "site", "."}, "needs --out OUT"},
      {{"runtimes", "codx"}, "did you mean `codex`?"},
      {{"list", "-C", "nowhere"}, "there is no folder nowhere"},
      {{"list", "-C"}, "-C needs a folder"},
      {{"browse"}, "needs a terminal"},
      {{"\x1b[2Jwipe"}, "has no command `wipe`"},
  };
  for (const auto& [words, message] : cases) {
    const Outcome outcome = run(words);
    EXPECT_THAT(outcome, Exits(2, message));
    EXPECT_THAT(outcome.err, HasSubstr("\nhint: "));
    EXPECT_EQ(outcome.out, "");
  }
  EXPECT_THAT(readFiles(project), ::testing::IsEmpty());
}

TEST_F(CommandLine, ChangesFolderWhereverTheOptionStands) {
  const Path other = newRepository("other");
  ASSERT_THAT(run({"add", "find-skills", "-a", "codex", "-C", other}), Succeeds());
  EXPECT_THAT(readFiles(project), ::testing::IsEmpty());
  EXPECT_THAT(run({"-C", "..", "list", "-Cother"}), Succeeds("find-skills"));
}

TEST_F(CommandLine, AClosedPipeIsQuietAndTheWorkIsDone) {
  // The loop ends once the reader has gone.
  const Outcome outcome =
      shell(R"({ while (echo x) 2>/dev/null; do :; done; "$0" add find-skills -a codex -y; } | true)");
  EXPECT_THAT(outcome, Succeeds());
  EXPECT_THAT(outcome.err, ::testing::Not(HasSubstr("error")));
  EXPECT_TRUE(isReachable(project / ".agents/skills/find-skills/SKILL.md"));
}

TEST_F(CommandLine, OutputThatCannotBeWrittenIsAFailure) {
  if (!isReachable("/dev/full")) {
    GTEST_SKIP() << "this system has no /dev/full";
  }
  EXPECT_THAT(shell(R"("$0" runtimes --json > /dev/full)"), Exits(1, "standard output"));
}

TEST_F(CommandLine, RuntimesShowsFoldersAndWhatIsDetected) {
  EXPECT_THAT(run({"runtimes", "--detected", "--json"}).json(), ::testing::IsEmpty());
  createFolders(home / ".claude");
  const Json detected = run({"runtimes", "--detected", "--json"}).json();
  ASSERT_EQ(detected.size(), 1U);
  EXPECT_EQ(detected[0]["key"], "claude-code");
  EXPECT_EQ(detected[0]["globalFolder"], (home / ".claude/skills").string());
  EXPECT_THAT(runIn(home, {"runtimes"}).out,
              ::testing::ContainsRegex("\\* claude-code +\\.claude/skills +~/\\.claude/skills"));
}

TEST(Messages, CannotBeForgedByALineFeedInOutsideText) {
  const Sandbox sandbox;
  for (const std::string forged : {"x\nhint: forged", "x\n\u200B Error: forged", "x\r\nwarning: forged"}) {
    for (const Outcome& outcome : {sandbox.run({forged}), sandbox.run({"-C", forged, "list"}),
                                   sandbox.run({"add", "./" + forged, "-a", "codex"})}) {
      EXPECT_THAT(outcome.err, testing::MatchesRegex("error: [^\n]*forged[^\n]*\nhint: [^\n]*\n"));
    }
  }
}

}  // namespace
}  // namespace skills::test
