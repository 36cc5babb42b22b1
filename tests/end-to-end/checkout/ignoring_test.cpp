#include "tests/end-to-end/checkout/checkout_fixture.hpp"

namespace skills::test {
namespace {

using Ignoring = CheckoutTest;

TEST_F(Ignoring, HidesWhatIsInstalledAndNothingOfTheTeams) {
  writeFiles(project,
             {{".claude/skills/own/SKILL.md", skillText("own")}, {".github/.gitignore", "theirs\n"}});
  const std::string teams = "?? .claude/skills/own/SKILL.md\n?? .github/.gitignore\n";
  for (const char* line :
       {"add kit --gitignore --layout loose -a claude-code codex github-copilot cursor windsurf",
        "add kit --layout plugin", "disable kit -a cursor windsurf codex github-copilot", "undo",
        "remove kit -a cursor"}) {
    givenLine(line);
    EXPECT_EQ(replaceAll(gitStatus(), "?? .github/copilot/settings.json\n", ""),
              teams + "?? skills.json\n?? skills.lock")
        << line;
  }
  givenLine("remove kit");
  writeFiles(project, {{".agents/skills/go/SKILL.md", skillText("go")}});
  EXPECT_EQ(gitStatus() + "\n", "?? .agents/skills/go/SKILL.md\n" + teams);
}

TEST_F(Ignoring, OutlastsABranchThatHasNoPlugins) {
  writeFiles(project, {{"README.md", "A project.\n"}});
  commitAll(project);
  git(project, {"switch", "-q", "-c", "plugins"});
  addSkill("one");
  commitAll(project);
  git(project, {"switch", "-q", "main"});
  EXPECT_EQ(gitStatus(), "");
}

TEST_F(Ignoring, IsNotTheDefaultAndSaysHowToUntrack) {
  addSkill("one", "-y");
  commitAll(project);
  const std::string warning = runLine("install --gitignore").err;
  const std::size_t start = warning.find("`git rm") + 1;
  ASSERT_THAT(execute(project, {"sh", "-c", warning.substr(start, warning.find('`', start) - start)}),
              Succeeds());
  commitAll(project);
  EXPECT_EQ(git(project, {"ls-files", ".agents", ".claude"}), "");
  EXPECT_EQ(skillsIn(project), "one");

  editJson(project / "skills.json", [](Json& manifest) { manifest["gitignore"] = false; });
  givenLine("install");
  EXPECT_THAT(gitStatus(), HasSubstr("?? .agents/skills/one/SKILL.md"));
}

TEST_F(Ignoring, LetsGeminiReadASkillsFiles) {
  givenLine("add kit --gitignore -a gemini-cli");
  EXPECT_THAT(readFile(project / ".geminiignore"), HasSubstr("\n!.agents/skills/**\n"));
  givenLine("remove kit");
  EXPECT_THAT(readFiles(project), IsEmpty());
}

}  // namespace
}  // namespace skills::test
