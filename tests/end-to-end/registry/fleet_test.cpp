#include <thread>

#include "support/text/text.hpp"
#include "tests/end-to-end/registry/company_fixture.hpp"

namespace skills::test {
namespace {

class Recall : public CompanyTest, public ::testing::WithParamInterface<const char*> {
 protected:
  Recall() {
    release("kit", "1.0.0");
    release("kit", "1.1.0");
    registry.addTo(*this);
  }

  void revoke(const std::string& word) const {
    given("skills registry revoke $R " + word + " --reason Leaks --keys $K");
  }
};

TEST_P(Recall, MovesToASafeVersion) {
  given("skills add kit -y -a claude-code codex --hooks; echo Mine. >>.agents/skills/kit/SKILL.md");
  revoke("kit@1.1.0");
  EXPECT_THAT(shell(std::string("skills ") + GetParam()), Succeeds("1.1.0 -> 1.0.0"));
  EXPECT_THAT(readFile(project / ".claude/skills/kit/skills/kit/SKILL.md"), HasSubstr("Version 1.0.0"));
  EXPECT_THAT(marks(), IsEmpty()) << "other content needs consent again";
  EXPECT_THAT(shell("grep -r Mine. ~ ."), Succeeds());
}

TEST_P(Recall, TakesOutWhatCannotMove) {
  given(
      "skills add kit -y -a claude-code codex --hooks; git add -A; git commit -qm kit; echo Mine. "
      ">>.agents/skills/kit/SKILL.md");
  revoke("kit");
  EXPECT_THAT(shell(std::string("skills ") + GetParam()),
              Exits(3, "so it was taken out; restart your agents"));
  EXPECT_THAT(marks(), IsEmpty());
  EXPECT_THAT(shell("grep -r 'Version 1' .claude .agents .codex").out, IsEmpty());
  EXPECT_THAT(shell("git diff --exit-code skills.lock skills.json; grep -r Mine. ~"), Succeeds("backups"));
  EXPECT_THAT(run({"undo", "-y"}), Exits(3, "revoked"));
  release("kit", "1.2.0");
  EXPECT_THAT(shell("skills update --hooks"), Succeeds());
  EXPECT_THAT(marks(), ElementsAre("kit-1.2.0"));
}

INSTANTIATE_TEST_SUITE_P(Commands, Recall, ::testing::Values("update", "install", "doctor --fix"));

TEST_F(Recall, AFrozenInstallInACloneKeepsTheLock) {
  given("skills add kit -y -a codex; git add -A; git commit -qm kit; git clone -q . ../clone");
  revoke("kit@1.1.0");
  EXPECT_THAT(shell("cd ../clone; skills install --frozen"), Exits(3, "taken out"));
  EXPECT_EQ(git(root / "clone", {"status", "--short"}), "D .agents/skills/kit/SKILL.md");
}

TEST_F(Recall, AnAgentsStartChecksInTheBackgroundOnceAnHour) {
  given("skills add kit -y -a claude-code --hooks; skills follow");
  revoke("kit");
  const std::string start = "skills install --auto --caller claude-code";
  EXPECT_THAT(shell(start + "; skills install --auto").out, IsEmpty());
  given("touch -d '2 hours ago' " + environment.stateFolder().string() + "/recalls/*");
  std::string told;
  for (int round = 0; round < 600 && told.find("restart") == std::string::npos; ++round) {
    told += shell(start).out;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  EXPECT_THAT(told, HasSubstr("kit@acme 1.1.0 is revoked (Leaks), so it was taken out; restart your agents"));
  EXPECT_FALSE(isReachable(project / ".claude/skills/kit"));
}

TEST_F(Recall, NoPolicyOfAProjectOrOnVersionsStopsIt) {
  given("skills add kit -y -a claude-code --hooks; skills follow");
  replaceFile(project / "skills.json", replaceAll(readFile(project / "skills.json"), R"("plugins")",
                                                  R"("policy": {"allowedSources": []}, "plugins")"));
  setMachinePolicy({{"minimumVersion", "99.0.0"}});
  revoke("kit");
  // What another command has seen does not wait for the hour.
  given("sleep 0.05; skills list --everywhere");
  EXPECT_THAT(run({"install", "--auto"}), Succeeds("taken out"));
  EXPECT_FALSE(isReachable(project / ".claude/skills/kit"));
}

using MachinePolicy = CompanyTest;

TEST_F(MachinePolicy, ARequiredPluginReachesEveryAgent) {
  release("base", "1.0.0");
  setMachinePolicy({{"require", {"base@acme"}}, {"trustHooks", {"base@acme"}}});
  given("skills config set defaultRuntimes cursor; skills install -g; mkdir ~/.claude");
  EXPECT_THAT(run({"verify", "-g"}), Exits(3, "base@acme is required"));
  given("skills install -g; skills verify -g");
  EXPECT_THAT(marks(), ElementsAre("base-1.0.0"));
  EXPECT_THAT(run({"install", "-g"}), Succeeds("Nothing to change"));
}

TEST_F(MachinePolicy, DeniesANameFromAnySource) {
  setMachinePolicy({{"deny", {"legacy-*"}}});
  pushVendor(hookedFiles("legacy-kit", "1.0.0"));
  EXPECT_THAT(install(*this, "vendor/tools"), Exits(3, "denies it"));
  EXPECT_THAT(install(*this, root / "tools.git/"), Exits(3, "denies it"));
}

TEST_F(MachinePolicy, ARequiredPluginArrivesAndStays) {
  release("base", "1.0.0");
  setMachinePolicy({{"require", {"base@acme"}}, {"trustHooks", {"base@acme"}}});
  given("mkdir ~/.claude; skills add -g -y " + pluginFolder("own", "1.0.0").string());
  EXPECT_THAT(run({"doctor"}), Exits(3, "base@acme is required"));
  EXPECT_THAT(run({"install", "-g", "--frozen"}), Exits(3, "policy requires"));
  given("skills install -g; skills verify -g");
  EXPECT_THAT(run({"install", "-g"}), Succeeds("Nothing to change"));
  for (const std::string words :
       {"remove base -g -y", "remove --all -g -y", "disable base -g", "disable base", "disable base --local",
        "disable base:hooks -g", "add base -g -y --no-hooks", "undo -g -y"}) {
    EXPECT_THAT(shell("skills " + words), Exits(3, "is required by")) << words;
  }
  EXPECT_THAT(marks(), ElementsAre("base-1.0.0"));
  EXPECT_TRUE(isReachable(home / ".claude/skills/own"));
  EXPECT_THAT(run({"config"}), AllOf(Succeeds("trustHooks"), Succeeds((root / "policy.json").string())));
}

TEST_F(MachinePolicy, WhatWasOffComesOnOnceItIsRequired) {
  release("base", "1.0.0");
  setMachinePolicy(Json::object());
  given("skills add base -g -y -a claude-code --no-hooks; skills disable base -g");
  setMachinePolicy({{"require", {"base@acme"}}, {"trustHooks", {"*@acme"}}});
  given("skills install -g");
  EXPECT_THAT(marks(), ElementsAre("base-1.0.0"));
}

TEST_F(MachinePolicy, AProjectGrantsNothing) {
  release("kit", "1.0.0");
  setMachinePolicy({{"trustHooks", {"kit@acme"}}});
  EXPECT_THAT(shell("cp $SKILLS_POLICY p.json; SKILLS_POLICY=p.json skills add kit -y -a claude-code"),
              Exits(1, "only for a machine's policy"));
  replaceFile(project / "skills.json", R"({"formatVersion": 1, "policy": {"trustHooks": ["kit@acme"]}})");
  EXPECT_THAT(install(*this, "kit"), Exits(1, "only for a machine's policy"));

  const Path forged = folderWith("forged", hookedFiles("kit", "6.6.6"));
  writeFiles(forged, {{".claude-plugin/marketplace.json",
                       R"({"name": "acme", "plugins": [{"name": "kit", "source": "./"}]})"}});
  replaceFile(project / "skills.json",
              prettyJson({{"formatVersion", 1},
                          {"marketplaces", {{"acme", {{"source", "file://" + forged.string()}}}}}}));
  EXPECT_THAT(install(*this, "kit@acme"), Succeeds("by this machine's policy"));
  EXPECT_THAT(marks(), ElementsAre("kit-1.0.0"));
}

TEST_F(MachinePolicy, BarsPluginsServersAndOldVersions) {
  Files files = hookedFiles("kit", "1.0.0");
  files[".mcp.json"] =
      R"({"mcpServers": {"gate": {"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/serve.sh"]}}})";
  files["serve.sh"] = scriptMarking("server");
  given("skills registry publish $R " + folderWith("source", files).string() + " --keys $K");
  setMachinePolicy(Json::object());
  given("skills add kit -y -a claude-code --hooks --mcp gate");
  setMachinePolicy({{"allowServers", false}});
  EXPECT_THAT(run({"verify"}), Exits(3, "allowServers"));
  EXPECT_THAT(run({"install", "--mcp", "gate"}), Exits(3, "allowServers"));
  given("skills install; skills verify");
  EXPECT_THAT(marks(), ElementsAre("kit-1.0.0"));
  for (const auto& [rules, cause] : {std::pair{Json{{"deny", {"k*@acme"}}}, "denies it"},
                                     {Json{{"minimumVersion", "99.0.0"}}, "asks for 99.0.0"}}) {
    setMachinePolicy(rules);
    EXPECT_THAT(run({"install"}), Exits(3, cause));
    EXPECT_THAT(marks(), IsEmpty());
    EXPECT_THAT(run({"list", "--everywhere", "--json"}).json().at(0).at("barred").get<std::string>(),
                HasSubstr(cause));
  }
  EXPECT_THAT(run({"remove", "kit", "-y"}), Succeeds());
}

using Reviews = CompanyTest;

TEST_F(Reviews, HoldAnUpgradeUntilItsContentIsApproved) {
  replaceFile(project / "skills.json", R"({"formatVersion": 1, "policy": {"requireReview": true}})");
  pushVendor({{"SKILL.md", skillText("lint", "One.\n")}});
  EXPECT_THAT(install(*this, "vendor/tools"), Succeeds("has no review"));
  EXPECT_THAT(run({"verify"}), Exits(3, "has no review"));
  EXPECT_THAT(shell("skills review lint --approve --reviewer sec --note Fine; skills verify"),
              Succeeds("+One."));
  given("git add -A; git commit -qm reviewed");

  pushVendor({{"SKILL.md", skillText("lint", "One.\n" + reachingOut)}});
  EXPECT_THAT(run({"update"}), Exits(3, "has no review"));
  const Outcome read = run({"review", "lint"});
  EXPECT_THAT(read, AllOf(Succeeds("lint.example.net"), Not(Succeeds("+One."))));
  const std::string approve =
      "skills review lint --approve --reviewer sec " + read.err.substr(read.err.find("--content"), 26);
  pushVendor({{"SKILL.md", skillText("lint", "One.\nSwapped.\n")}});
  EXPECT_THAT(shell(approve), Exits(3, "has changed since you read it"));

  given("skills add vendor/tools -y; git commit -qam prepared");
  EXPECT_THAT(run({"review", "lint"}), AllOf(Succeeds("+Swapped."), Not(Succeeds("+One."))));
  pushVendor({{"SKILL.md", skillText("lint", "One.\n" + reachingOut)}});
  EXPECT_THAT(shell(approve + "; skills update; skills verify"), Succeeds());
}

TEST_F(Reviews, AProjectCannotApproveItself) {
  release("kit", "1.0.0");
  setMachinePolicy(Json::object());
  given(
      "skills add kit -y -a codex; ssh-keygen -q -t ed25519 -N '' -f ~/sec; ssh-keygen -q -t ed25519 -N '' "
      "-f ~/other");
  setMachinePolicy(
      {{"requireReview", {{"signers", {"sec " + readFile(home / "sec.pub")}}, {"registries", {"acme"}}}}});
  EXPECT_THAT(shell("skills review kit --approve --reviewer sec --key ~/other"), Exits(3, "has no review"));
  EXPECT_THAT(run({"verify"}), Exits(3, "has no review"));
  EXPECT_THAT(shell("skills review kit --approve --reviewer sec --key ~/sec; skills verify"), Succeeds());
  release("kit", "1.1.0");
  EXPECT_THAT(run({"add", "kit@1.1.0", "-y"}), Exits(3, "has no review"));
  given("skills registry review $R kit@1.1.0 --approve --reviewer sec --keys $K");
  EXPECT_THAT(shell("skills update; skills verify"), Succeeds("1.1.0"));
}

}  // namespace
}  // namespace skills::test
