#include "tests/end-to-end/consent/consent_fixture.hpp"

namespace skills::test {
namespace {

class Launcher : public ConsentTest {
 protected:
  std::string codexLine() const {
    return readJson(project / ".codex/hooks.json")["hooks"]["SessionStart"][0]["hooks"][0]["command"];
  }

  void takeOffThePath() {
    std::string& path = environment.variables["PATH"];
    path = replaceAll(path, builtProgram("skills").parent().string() + ":", "");
  }
};

TEST_F(Launcher, HandsOnInputVariablesOutputAndExitCode) {
  release(guardFiles(
      "1", {{"run.sh", "cat; echo \"$CLAUDE_PLUGIN_ROOT $CLAUDE_PROJECT_DIR\"; echo no >&2; exit 2\n"}}));
  addAgreed();
  const Outcome outcome = execute(
      project / ".codex", {"sh", "-c", "echo input | skills run .claude/skills/guard SessionStart/0"});
  EXPECT_EQ(outcome.exitCode, 2);
  EXPECT_EQ(outcome.out, fmt::format("input\n{0}/.claude/skills/guard {0}\n", project.string()));
  EXPECT_EQ(outcome.err, "no\n");
}

TEST_F(Launcher, EntriesNameNoMachineAndOutlastAnUpgrade) {
  addAgreed();
  const auto entries = [&] {
    return mapped(Words{".codex/hooks.json", ".codex/config.toml", ".github/hooks/guard.json"},
                  [&](const std::string& file) { return readFile(project / file); });
  };
  const Words before = entries();
  EXPECT_THAT(before, Each(Not(HasSubstr(root.string()))));
  release(guardFiles("2", {{"hooks/hooks.json", hooksRunning("sh ${CLAUDE_PLUGIN_ROOT}/run.sh --new")}}));
  givenLine("update --hooks --mcp gate");
  EXPECT_EQ(entries(), before);
  EXPECT_THAT(marks(), ElementsAre("hook-2", "server-2"));
}

TEST_F(Launcher, SaysWhyAHookDoesNotRunAndBlocksNothing) {
  addAgreed();
  cloneForTeammate();
  const Outcome outcome = teammate.execute(teammate.project, {"sh", "-c", codexLine()});
  EXPECT_THAT(outcome, Succeeds("you have not agreed to it"));
  EXPECT_EQ(outcome.out, "");
}

TEST_F(Launcher, ThePlanAndDoctorSayThatItIsNotOnThePath) {
  takeOffThePath();
  // As npx arranges it, for this one command.
  const Path borrowed =
      folderWith("cache/node_modules/.bin", {{"skills", "-> " + builtProgram("skills").string()}});
  const std::string agentsPath = environment.variables["PATH"];
  environment.variables["PATH"] = borrowed.string() + ":" + agentsPath;
  EXPECT_THAT(add("--hooks"),
              AllOf(Succeeds("`skills` is not on the PATH"), Succeeds("install this program")));
  EXPECT_THAT(runLine("doctor"), Exits(3, "`skills` is not on the PATH"));

  environment.variables["PATH"] = agentsPath;
  EXPECT_THAT(marks(), IsEmpty());
}

TEST_F(Launcher, ThePlanAndDoctorSayThatItsNameIsAnotherPrograms) {
  const Path other = folderWith("other", {{"skills*", "#!/bin/sh\necho \"Unknown command: $1\"\nexit 2\n"}});
  environment.variables["PATH"] = other.string() + ":" + environment.variables["PATH"];
  EXPECT_THAT(add("--hooks"), Succeeds("is another program"));
  EXPECT_THAT(runLine("doctor"), Exits(3, "is another program"));
  EXPECT_THAT(marks(), IsEmpty());
}

TEST_F(Launcher, ALooseHookFindsItsPluginsRoot) {
  release(guardFiles("1", {{"skills/watch/SKILL.md",
                            documentWith("watch", hooksKeyRunning("sh ${CLAUDE_PLUGIN_ROOT}/run.sh"))}}));
  ASSERT_THAT(add("--layout loose --hooks"), Succeeds());
  EXPECT_THAT(marks(), ElementsAre("hook-1"));
}

TEST_F(Launcher, AnEditedEntryIsReplacedAndBackedUp) {
  addAgreed();
  const std::string written = readFile(project / ".codex/hooks.json");
  editJson(project / ".codex/hooks.json",
           [](Json& file) { file["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] = 77; });
  EXPECT_THAT(runLine("install"), Succeeds("holds an edited hook"));
  EXPECT_EQ(readJson(project / ".codex/hooks.json"), Json::parse(written));
  EXPECT_THAT(backups(), HasSubstr("77"));
}

TEST_F(Launcher, AnAgreedEditOutlastsASwitch) {
  release(guardFiles("1", {{"skills/other/SKILL.md", skillText("other")}}));
  givenLine("add " + upstream + " -y --hooks -a claude-code");
  replaceFile(project / ".claude/skills/guard/run.sh", scriptMarking("edited"));
  givenLine("update --hooks");
  givenLine("disable other");
  EXPECT_THAT(marks(), ElementsAre("edited"));
}

TEST_F(Launcher, AHookMayKeepFilesInItsFolder) {
  release(guardFiles("1", {{"run.sh", scriptMarking("hook-1") + "date >>\"$CLAUDE_PLUGIN_ROOT/log\"\n"}}));
  addAgreed();
  EXPECT_EQ(marks(), first);
  EXPECT_EQ(marks(), first);
}

}  // namespace
}  // namespace skills::test
