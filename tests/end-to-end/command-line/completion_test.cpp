#include "support/process/process.hpp"
#include "support/text/text.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/registry_builder.hpp"
#include "tests/harness/terminal_session.hpp"

namespace skills::test {
namespace {

class Completions : public SandboxTest {
 protected:
  /// The kind of answer and the words, for a line that is typed up to its end.
  std::string suggest(std::string_view line) const {
    std::vector<std::string> words{"__complete", "--"};
    for (const auto word : split(line, ' ')) {
      words.emplace_back(word);
    }
    const Outcome outcome = run(words);
    std::vector<std::string> answer;
    for (const auto row : splitLines(outcome.out)) {
      answer.emplace_back(row.substr(0, row.find('\t')));
    }
    return join(answer, " ");
  }
};

TEST_F(Completions, KnowCommandsOptionsRuntimesAndPlugins) {
  ASSERT_THAT(run({"add", "find-skills", "-a", "codex"}), Succeeds());
  const std::vector<std::pair<std::string, std::string>> cases{
      {"runt", "words runtimes"},
      {"__", "words"},
      {"registry sit", "words site"},
      {"-C . help brow", "words browse"},
      {"a --dry", "words --dry-run"},
      {"add x -a codex claude-c", "words claude-code"},
      {"add x --agent=codex,claude-c", "words --agent=codex,claude-code"},
      {"add -y skill-q", "words skill-quality-audit"},
      {"add find-skills@", "words find-skills@starter"},
      {"add ./", "files"},
      {"list -C ", "folders"},
      {"completions ", "words bash zsh fish"},
      {"completions bash ", "words"},
      {"remove ", "words find-skills"},
      {"remove -g ", "words"},
  };
  for (const auto& [line, expected] : cases) {
    EXPECT_EQ(suggest(line), expected) << line;
  }
}

TEST_F(Completions, ReadTheCachedCatalogueAndNeverTheNetwork) {
  RegistryBuilder registry(*this);
  mock::Server& server = registry.publish({.name = "pdf-forms"}).serve();
  registry.addTo(*this);
  ASSERT_THAT(run({"search", "pdf"}), Succeeds());
  server.takeRequests();
  EXPECT_EQ(suggest("add p"), "words pdf-forms");
  EXPECT_EQ(suggest("info pdf-f"), "words pdf-forms");
  EXPECT_THAT(server.requests(), ::testing::IsEmpty());
}

struct Shell {
  std::vector<std::string> command;
  std::string loadScript;
};

class CompletionsInAShell : public SandboxTest, public ::testing::WithParamInterface<std::string> {};

TEST_P(CompletionsInAShell, AnswerTheTabKey) {
  const std::map<std::string, Shell> shells{
      {"bash", {{"bash", "--norc"}, "source <(skills completions bash)"}},
      {"zsh", {{"zsh", "-f"}, "autoload compinit; compinit -u -D; source <(skills completions zsh)"}},
      {"fish",
       {{"fish", "--no-config"}, "set fish_autosuggestion_enabled 0; skills completions fish | source"}},
  };
  if (!TerminalSession::available() || !findProgram(GetParam(), environment)) {
    GTEST_SKIP() << "needs tmux and " << GetParam();
  }
  environment.variables["PATH"] =
      builtProgram("skills").parent().string() + ':' + environment.variables["PATH"];
  createFolders(project / "some-folder");
  const Shell& shell = shells.at(GetParam());
  const TerminalSession terminal(*this, TerminalSession::OtherProgram{shell.command});
  terminal.type(shell.loadScript + "; printf 'rea%s\\n' dy\n");
  terminal.waitFor("ready");
  for (const auto& [typed, completed] : std::vector<std::pair<std::string, std::string>>{
           {"skills runt", "skills runtimes"},
           {"skills add skill-q", "skills add skill-quality-audit"},
           {"skills add find-skills@s", "skills add find-skills@starter"},
           {"skills add x --agent=claude-c", "skills add x --agent=claude-code"},
           {"skills list -C some-", "skills list -C some-folder/"},
       }) {
    terminal.type(typed + '\t');
    terminal.waitFor(completed);
    terminal.press({"C-u"});
  }
}

INSTANTIATE_TEST_SUITE_P(Each, CompletionsInAShell, ::testing::Values("bash", "zsh", "fish"),
                         [](const auto& shell) { return shell.param; });

TEST_F(Completions, NeverOfferANameThatReadsAsAnOption) {
  const Path shop =
      folderWith("shop", {{".claude-plugin/marketplace.json",
                           R"({"name": "shop", "plugins": [{"name": "--all", "source": "./a"}]})"},
                          {"a/SKILL.md", skillText("a")}});
  ASSERT_THAT(run({"marketplace", "add", shop.string()}), Succeeds());
  ASSERT_THAT(run({"add", "find-skills", "-a", "codex"}), Succeeds());
  for (const Path& file : {project / "skills.json", project / "skills.lock"}) {
    replaceFile(file, replaceAll(readFile(file), R"("name": "find-skills")", R"("name": "--all")"));
  }
  EXPECT_THAT(suggest("add ") + suggest("remove "), testing::Not(testing::HasSubstr("--all")));
}

}  // namespace
}  // namespace skills::test
