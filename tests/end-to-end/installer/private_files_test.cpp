#include "support/text/text.hpp"
#include "tests/end-to-end/installer/installer_fixture.hpp"
#include "tests/harness/locations.hpp"

namespace skills::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class PrivateFiles : public InstallerTest {
 protected:
  PrivateFiles() { publish(); }

  /// Releases the skill alpha with a config file, and a command.
  void publish(const Files& changes = {}) const {
    release({{"alpha/SKILL.md", alpha}, {"alpha/config.json", config}, {"alpha/data/list.txt", "Empty.\n"}});
    writeFiles(kit, {{"commands/go.md", command}});
    writeFiles(kit / "skills/alpha", changes);
  }

  static void writePrivate(const Path& file, const std::string& content) {
    replaceFile(file, content);
    setMode(file, 0600);
  }

  static std::uint32_t modeOf(const Path& path) { return statusOfTarget(path).mode & 0777U; }

  /// The files of the project and the home folder that hold the secret. Links are not followed.
  Words holders() const {
    Words paths;
    for (const Path& top : {project, home}) {
      for (const auto& [path, content] : readFiles(top)) {
        if (content.find("SECRET") != std::string::npos) {
          paths.push_back(path);
        }
      }
    }
    return paths;
  }

  void expectOnlyIn(const Path& top, const std::string& file) const {
    EXPECT_THAT(holders(), ElementsAre(file));
    EXPECT_EQ(modeOf(top / file), 0600U);
  }

  const std::string config = "{\n\"key\": \"\",\n\"a\": 1,\n\"b\": 1,\n\"size\": 1\n}\n";
  const std::string withKey = replaceAll(config, R"("")", R"("SECRET")");
  const std::string command = "---\ndescription: Goes\n---\nTop.\n\nMiddle.\n\nEnd.\n";
  const Path claude = project / ".claude/skills/alpha";
  const Path codex = project / ".agents/skills/alpha";
};

TEST_F(PrivateFiles, ALocalFileThatUpstreamStartsToShipStaysInItsCopy) {
  for (const char* side : {"mine", "markers"}) {
    publish();
    ASSERT_THAT(add({"-a", "claude-code", "codex", "--layout", "loose"}), Succeeds());
    writePrivate(claude / ".env", "KEY=SECRET\n");
    publish({{".env", "KEY=\n"}});
    EXPECT_THAT(run({"update"}), Exits(3, ".claude/skills/alpha/.env"));
    EXPECT_EQ(run({"update", "--on-conflict", side}).exitCode, side == std::string("mine") ? 0 : 3);
    expectOnlyIn(project, ".claude/skills/alpha/.env");
    EXPECT_EQ(readFile(codex / ".env"), "KEY=\n");

    publish({{".env", "KEY=\n"}, {"new.md", "New.\n"}});
    run({"update"});
    EXPECT_EQ(readFile(claude / "new.md"), "New.\n");
    expectOnlyIn(project, ".claude/skills/alpha/.env");
    ASSERT_THAT(run({"remove", "kit"}), Succeeds("Backup of"));
  }
}

TEST_F(PrivateFiles, AnUpdateMergesAPrivateEditIntoItsOwnCopyAndOtherEditsIntoAll) {
  ASSERT_THAT(add({"-a", "claude-code", "codex"}), Succeeds());
  writePrivate(claude / "config.json", withKey);
  replaceFile(claude / "SKILL.md", replaceAll(alpha, "Top.", "Edited."));
  publish({{"new.md", "New.\n"}});
  ASSERT_THAT(run({"update"}), Succeeds());
  expectOnlyIn(project, ".claude/skills/alpha/config.json");
  EXPECT_THAT(readFile(codex / "SKILL.md"), HasSubstr("Edited."));

  const std::string newer = replaceAll(config, R"("size": 1)", R"("size": 2)");
  publish({{"config.json", newer}});
  ASSERT_THAT(run({"update"}), Succeeds());
  expectOnlyIn(project, ".claude/skills/alpha/config.json");
  EXPECT_EQ(readFile(claude / "config.json"), replaceAll(withKey, R"("size": 1)", R"("size": 2)"));
  EXPECT_EQ(readFile(codex / "config.json"), newer);
  EXPECT_THAT(run({"update"}), Succeeds("Nothing to change"));

  ASSERT_THAT(run({"undo"}), Succeeds());
  EXPECT_EQ(readFile(claude / "config.json"), withKey);
  expectOnlyIn(project, ".claude/skills/alpha/config.json");
}

TEST_F(PrivateFiles, TwoCopiesKeepDifferentKeysWithoutAConflict) {
  ASSERT_THAT(add({"-a", "claude-code", "codex"}), Succeeds());
  const std::string other = replaceAll(withKey, "SECRET", "OTHER");
  writePrivate(claude / "config.json", withKey);
  writePrivate(codex / "config.json", other);
  publish({{"new.md", "New.\n"}});
  ASSERT_THAT(run({"update"}), Succeeds());
  EXPECT_EQ(readFile(claude / "config.json"), withKey);
  EXPECT_EQ(readFile(codex / "config.json"), other);
}

TEST_F(PrivateFiles, APrivateFolderKeepsItsModeAndTheEditsInIt) {
  ASSERT_THAT(add({"-a", "claude-code", "codex"}), Succeeds());
  replaceFile(claude / "data/list.txt", "SECRET\n");
  setMode(claude / "data", 0700);
  setMode(codex, 0750);
  setMode(codex / "SKILL.md", 0400);
  const auto expectKept = [&] {
    EXPECT_THAT(holders(), ElementsAre(".claude/skills/alpha/data/list.txt"));
    EXPECT_THAT((std::vector{modeOf(claude / "data"), modeOf(codex), modeOf(codex / "SKILL.md")}),
                ElementsAre(0700U, 0750U, 0400U));
    EXPECT_EQ(modeOf(codex / "data"), modeOf(claude));
  };
  publish({{"new.md", "New.\n"}});
  for (const Words& arguments : {Words{"update"}, {"undo"}, {"remove", "kit"}, {"undo"}}) {
    ASSERT_THAT(run(arguments), Succeeds());
    if (arguments.front() != "remove") {
      expectKept();
    }
  }
}

TEST_F(PrivateFiles, AnotherAgentGetsTheSkillWithoutThePrivateEdit) {
  ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
  writePrivate(claude / "config.json", withKey);
  ASSERT_THAT(add({"-a", "codex"}), Succeeds());
  expectOnlyIn(project, ".claude/skills/alpha/config.json");
  EXPECT_EQ(readFile(codex / "config.json"), config);

  // The same with another edit, and with no records to tell what was installed.
  replaceFile(claude / "SKILL.md", replaceAll(alpha, "Top.", "Edited."));
  removeTree(root / "skills-home");
  ASSERT_THAT(add({"-a", "windsurf"}), Succeeds());
  expectOnlyIn(project, ".claude/skills/alpha/config.json");
  EXPECT_EQ(readFile(project / ".windsurf/skills/alpha/config.json"), config);
}

TEST_F(PrivateFiles, TheyStayInTheirCopyWhenOnlyAnotherCopyHasTheInstalledVersion) {
  ASSERT_THAT(add({"-a", "claude-code", "codex"}), Succeeds());
  writePrivate(claude / "config.json", withKey);
  writeFiles(claude, {{"notes.md", "Local.\n"}});
  removeTree(root / "skills-home");
  publish({{"new.md", "New.\n"}});
  ASSERT_THAT(run({"update"}), Succeeds());
  expectOnlyIn(project, ".claude/skills/alpha/config.json");
  EXPECT_EQ(readFile(claude / "new.md"), "New.\n");
  EXPECT_EQ(readFile(claude / "notes.md"), "Local.\n");
  EXPECT_FALSE(statusOf(codex / "notes.md").exists());
}

TEST_F(PrivateFiles, WhatIsTurnedOffInAPrivateFolderGoesToAPrivateFolder) {
  ASSERT_THAT(add({"-a", "windsurf"}), Succeeds());
  setMode(project / ".windsurf/skills", 0700);
  ASSERT_THAT(run({"disable", "kit"}), Succeeds());
  EXPECT_EQ(modeOf(project / ".windsurf/skills.disabled"), 0700U);
  ASSERT_THAT(run({"enable", "kit"}), Succeeds());
  EXPECT_EQ(modeOf(project / ".windsurf/skills"), 0700U);
}

TEST_F(PrivateFiles, TheyMoveWithWhatIsTurnedOffAndOn) {
  ASSERT_THAT(add({"-a", "claude-code", "windsurf", "--layout", "loose"}), Succeeds());
  writePrivate(project / ".windsurf/skills/alpha/config.json", withKey);
  ASSERT_THAT(run({"disable", "kit"}), Succeeds());
  expectOnlyIn(project, ".windsurf/skills.disabled/alpha/config.json");
  ASSERT_THAT(run({"enable", "kit"}), Succeeds());
  expectOnlyIn(project, ".windsurf/skills/alpha/config.json");
}

TEST_F(PrivateFiles, APrivateCommandStaysPrivateByEveryRoute) {
  ASSERT_THAT(add({"-a", "claude-code", "--layout", "loose"}), Succeeds());
  writePrivate(project / ".claude/commands/go.md", replaceAll(command, "Top.", "SECRET"));
  writeFiles(kit, {{"commands/go.md", replaceAll(command, "End.", "New end.")}});
  for (const Words& arguments : {Words{"update"}, {"disable", "kit"}, {"enable", "kit"}, {"install"}}) {
    ASSERT_THAT(run(arguments), Succeeds());
    ASSERT_EQ(holders().size(), 1U) << arguments.front();
    EXPECT_EQ(modeOf(project / holders().front()), 0600U) << arguments.front();
  }
  ASSERT_THAT(add({"--layout", "plugin"}), Succeeds());
  expectOnlyIn(project, ".claude/skills/kit/commands/go.md");
  ASSERT_THAT(add({"--layout", "loose"}), Succeeds());
  expectOnlyIn(project, ".claude/commands/go.md");
  EXPECT_THAT(readFile(project / ".claude/commands/go.md"), HasSubstr("New end."));
}

TEST_F(PrivateFiles, TheyFollowAChangeOfLayout) {
  // Under the second name, the plugin's folder takes the very place of its skill.
  for (const std::string name : {"kit", "alpha"}) {
    writeFiles(kit, {{".claude-plugin/plugin.json", R"({"name": ")" + name + R"("})"}});
    ASSERT_THAT(add({"-a", "claude-code", "codex", "--layout", "loose"}), Succeeds());
    writePrivate(claude / "config.json", withKey);
    writePrivate(claude / ".env", "Local.\n");
    const std::string inside = ".claude/skills/" + name + "/skills/alpha/";
    ASSERT_THAT(add({"--layout", "plugin"}), Succeeds());
    expectOnlyIn(project, inside + "config.json");
    EXPECT_EQ(modeOf(project / inside / ".env"), 0600U);

    setMode(project / ".claude/skills" / name, 0700);
    ASSERT_THAT(add({"--layout", "loose"}), Succeeds());
    expectOnlyIn(project, ".claude/skills/alpha/config.json");
    EXPECT_EQ(modeOf(claude / ".env"), 0600U);
    EXPECT_EQ(modeOf(claude), 0700U);
    EXPECT_NE(modeOf(codex), 0700U);
    ASSERT_THAT(run({"remove", "--all"}), Succeeds());
  }
}

TEST_F(PrivateFiles, RepairsLeaveThemAndOnlyForceReplacesThem) {
  ASSERT_THAT(add({"-a", "claude-code", "codex"}), Succeeds());
  writePrivate(claude / "config.json", withKey);
  EXPECT_THAT(run({"install"}), AllOf(Succeeds("Nothing to change"), Succeeds("config.json is private")));
  for (const Words& arguments : {Words{"install", "--frozen"}, {"doctor", "--fix"}, {"add", kit}}) {
    removeTree(claude / "SKILL.md");
    removeTree(codex);
    run(arguments);
    EXPECT_EQ(readFile(claude / "SKILL.md"), alpha) << arguments.front();
    EXPECT_EQ(readFile(codex / "config.json"), config) << arguments.front();
    expectOnlyIn(project, ".claude/skills/alpha/config.json");
  }
  ASSERT_THAT(run({"update", "--force"}), Succeeds("Backup of"));
  EXPECT_THAT(holders(), IsEmpty());
  EXPECT_EQ(modeOf(claude / "config.json"), 0600U);
  EXPECT_THAT(backedUp(), Contains(withKey));
  for (const Path& file : filesBelow(root / "skills-home")) {
    if (readFile(file).find("SECRET") != std::string::npos) {
      EXPECT_EQ(modeOf(file), 0600U) << file;
    }
  }
}

TEST_F(PrivateFiles, UndoKeepsWhatWasMadePrivateSince) {
  ASSERT_THAT(add({"-a", "claude-code", "codex"}), Succeeds());
  // The first undo restores a packed version, and the second a backup.
  for (const bool wasEdited : {false, true}) {
    if (wasEdited) {
      replaceFile(claude / "SKILL.md", replaceAll(alpha, "Top.", "Edited."));
    }
    publish({{"new.md", "New.\n"}});
    ASSERT_THAT(run({"update"}), Succeeds());
    const std::string latest = replaceAll(withKey, "SECRET", wasEdited ? "SECRET 2" : "SECRET 1");
    writePrivate(claude / "config.json", latest);
    ASSERT_THAT(run({"undo"}), Succeeds());
    EXPECT_FALSE(statusOf(claude / "new.md").exists());
    EXPECT_EQ(readFile(claude / "config.json"), latest);
    expectOnlyIn(project, ".claude/skills/alpha/config.json");
  }
  EXPECT_THAT(readFile(claude / "SKILL.md"), HasSubstr("Edited."));
}

TEST_F(PrivateFiles, GlobalLinksShareOneCopyAndCopiesDoNot) {
  ASSERT_THAT(add({"-g", "-a", "codex"}), Succeeds());
  writePrivate(home / ".codex/skills/alpha/config.json", withKey);
  ASSERT_THAT(add({"-g", "-a", "claude-code", "windsurf"}), Succeeds());
  publish({{"new.md", "New.\n"}});
  ASSERT_THAT(run({"update", "-g"}), Succeeds());
  expectOnlyIn(home, ".claude/skills/alpha/config.json");
  EXPECT_EQ(readFile(home / ".codex/skills/alpha/config.json"), withKey);
  ASSERT_THAT(add({"-g", "--copy"}), Succeeds());
  EXPECT_EQ(statusOf(home / ".codex/skills/alpha").kind, FileKind::Folder);
  expectOnlyIn(home, ".claude/skills/alpha/config.json");
}

TEST_F(PrivateFiles, APatchHoldsAPrivateEditOnlyIfItIsNamed) {
  ASSERT_THAT(add({"-a", "claude-code", "codex"}), Succeeds());
  writePrivate(claude / "config.json", withKey);
  replaceFile(claude / "SKILL.md", replaceAll(alpha, "Top.", "Edited."));
  EXPECT_THAT(run({"diff"}).out, AllOf(HasSubstr("+Edited."), Not(HasSubstr("SECRET"))));
  ASSERT_THAT(run({"patch", "kit"}), Succeeds("config.json is private"));
  expectOnlyIn(project, ".claude/skills/alpha/config.json");
  EXPECT_THAT(readFile(codex / "SKILL.md"), HasSubstr("Edited."));

  ASSERT_THAT(run({"patch", "alpha", "config.json"}), Succeeds());
  EXPECT_THAT(readFile(project / "skills-patches/kit.patch"), HasSubstr("SECRET"));
  EXPECT_EQ(modeOf(claude / "config.json"), 0600U);
}

TEST_F(PrivateFiles, AStrictUmaskMakesNoEditPrivate) {
  const auto runStrictly = [&](const Words& arguments) {
    Words words{"sh", "-c", R"(umask 077 && exec "$@")", "sh", builtProgram("skills")};
    append(words, arguments);
    return execute(project, words);
  };
  ASSERT_THAT(runStrictly({"add", kit, "-a", "claude-code", "codex"}), Succeeds());
  writePrivate(claude / "SKILL.md", replaceAll(alpha, "Top.", "Edited."));
  writePrivate(claude / ".env", "KEY=SECRET\n");
  publish({{".env", "KEY=\n"}});
  ASSERT_THAT(runStrictly({"update", "--on-conflict", "mine"}), Succeeds());
  EXPECT_THAT(readFile(codex / "SKILL.md"), HasSubstr("Edited."));
  expectOnlyIn(project, ".claude/skills/alpha/.env");
}

}  // namespace
}  // namespace skills::test
