#include "client/installer/installer.hpp"

#include "support/error.hpp"
#include "support/files/file_moves.hpp"
#include "tests/harness/sandbox.hpp"

// What happens between planning and applying, and steps that no single command isolates.
namespace skills {

/// These tests are of the layer below the checks.
class Admission {
 public:
  static AdmittedPlan waveThrough(const Plan& plan) { return AdmittedPlan(plan); }
};

}  // namespace skills

namespace skills::test {
namespace {

using testing::IsEmpty;
using testing::SizeIs;

class InstallerSteps : public SandboxTest {
 protected:
  static FileTree oneFile(const std::string& name, const std::string& text) {
    return {{RelativePath::require(name), {Blob(text)}}};
  }

  Installation pluginWith(const std::string& text, std::vector<std::string> agents = {"claude-code"}) {
    return {
        .id = "kit",
        .placements = {
            {.name = "alpha", .digest = store.add(oneFile("SKILL.md", text)), .agents = std::move(agents)}}};
  }

  Installation pluginWithServer(const std::string& value) const {
    return {
        .id = "kit",
        .settings = {{.label = "server db", .file = settings, .keys = {"servers", "db"}, .value = value}}};
  }

  struct Change {
    std::vector<Installation> put;
    std::vector<std::string> drop;
    Edits edits = Edits::Replace;
  };

  Plan planOf(const Change& change) {
    Wanted wanted{.drop = change.drop};
    for (Installation installation : change.put) {
      for (Placement& placement : installation.placements) {
        placement.edits = change.edits;
      }
      wanted.put.push_back({installation, change.edits});
    }
    return installer.plan(wanted, store);
  }

  Applied carryOut(const Plan& plan) { return installer.apply(Admission::waveThrough(plan)); }
  Applied apply(const Change& change) { return carryOut(planOf(change)); }

  FileStore store;
  Spool spool{root / "tmp"};
  Reporter reporter;
  Installer installer{
      environment, {Scope::Kind::Project, project}, spool, reporter, Installer::Access::Write};
  const Path settings = project / ".tool/settings.json";
};

TEST_F(InstallerSteps, WhatAppearsOrChangesWhileTheUserIsAskedIsBackedUp) {
  apply({.put = {pluginWith("one")}});
  Plan plan = planOf({.put = {pluginWith("two", {"claude-code", "codex"})}});
  installer.addDocuments(plan, {{project / "skills.json", "{}"}});
  EXPECT_THAT(plan.occupied, IsEmpty());
  writeFiles(
      project,
      {{".claude/skills/alpha/late.md", "a"}, {".agents/skills/alpha/SKILL.md", "b"}, {"skills.json", "c"}});
  const Files before = readFiles(project);
  EXPECT_THAT(carryOut(plan).backups, SizeIs(3));
  carryOut(installer.planUndo());
  EXPECT_EQ(readFiles(project), before);
}

TEST_F(InstallerSteps, FilesThatDoNotMatchTheirDigestAreRefused) {
  Installation plugin = pluginWith("one");
  plugin.placements[0].digest = Digest::of("other");
  EXPECT_THAT(planOf({.put = {plugin}}).plugins.at(0).missing, testing::ElementsAre(Digest::of("other")));

  store.markFetched(Digest::of("other"));
  const Plan plan = planOf({.put = {plugin}});
  EXPECT_TRUE(plan.plugins.at(0).failure);
  EXPECT_THAT(plan.steps, IsEmpty());
}

TEST_F(InstallerSteps, ASettingLeavesNoTraceAndUndoRestoresIt) {
  apply({.put = {pluginWithServer("1")}});
  const Files added = readFiles(project);
  apply({.drop = {"kit"}});
  EXPECT_THAT(readFiles(project), IsEmpty());
  carryOut(installer.planUndo());
  EXPECT_EQ(readFiles(project), added);
  carryOut(installer.planUndo());
  EXPECT_THAT(readFiles(project), IsEmpty());
}

TEST_F(InstallerSteps, ASettingsFileKeepsItsLinkItsModeAndWhatItsOwnerWrites) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  writeFiles(project, {{"real.json", R"({"a": 1})"}, {".tool/settings.json", "-> ../real.json"}});
  setMode(project / "real.json", 0600);
  const Plan plan = planOf({.put = {pluginWithServer("1")}});
  replaceFile(project / "real.json", R"({"a": 2})", Durability::Unsynced, 0600);
  carryOut(plan);
  EXPECT_EQ(statusOf(settings).kind, FileKind::Link);
  EXPECT_EQ(statusOfTarget(settings).mode, 0600);
  std::string text = readFile(settings);
  ASSERT_THAT(text, testing::HasSubstr("db"));
  text[text.find('2')] = '3';
  replaceFile(project / "real.json", text);
  EXPECT_THAT(carryOut(installer.planUndo()).backups, IsEmpty());
  EXPECT_EQ(readFile(settings), R"({"a": 3})");
}

TEST_F(InstallerSteps, AValueThatIsNotOursNeedsForceOrIsAConflict) {
  const std::string theirs = R"({"servers": {"db": "theirs"}})";
  writeFiles(project, {{".tool/settings.json", theirs}});
  EXPECT_TRUE(planOf({.put = {pluginWithServer("1")}}).needsConsent());
  EXPECT_EQ(readFile(apply({.put = {pluginWithServer("1")}}).backups.at(0).keptAt), theirs);
  writeFiles(project, {{".tool/settings.json", theirs}});
  EXPECT_FALSE(planOf({.put = {pluginWithServer("1")}, .edits = Edits::Merge}).changesAnything);
  EXPECT_THAT(planOf({.put = {pluginWithServer("2")}, .edits = Edits::Merge}).plugins.at(0).conflicts,
              SizeIs(1));
  EXPECT_THAT(apply({.drop = {"kit"}}).backups, SizeIs(1));
}

TEST_F(InstallerSteps, AnEqualValueThatWasThereFirstStaysTheUsers) {
  const std::string theirs = R"({"servers": {"db": 1}})";
  writeFiles(project, {{".tool/settings.json", theirs}});
  apply({.put = {pluginWithServer("1")}});
  EXPECT_TRUE(planOf({.put = {pluginWithServer("2")}, .edits = Edits::Merge}).needsConsent());
  apply({.drop = {"kit"}});
  EXPECT_EQ(readFile(settings), theirs);
}

TEST_F(InstallerSteps, ASettingThatTwoPluginsShareGoesWithTheLast) {
  Installation second = pluginWithServer("1");
  second.id = "second";
  apply({.put = {pluginWithServer("1"), second}});
  apply({.drop = {"kit"}});
  EXPECT_THAT(readFile(settings), testing::HasSubstr("db"));
  apply({.drop = {"second"}});
  EXPECT_THAT(readFiles(project), IsEmpty());
}

TEST_F(InstallerSteps, AnAssetIsMergedAndRemovedLikeASkill) {
  const Path path = project / ".claude/commands/review.md";
  const auto pluginWithCommand = [&](const std::string& text) {
    return Installation{
        .id = "kit", .placements = {{"command /review", path, false, store.add(oneFile("review.md", text))}}};
  };
  apply({.put = {pluginWithCommand("a\nb\nc\n")}});
  replaceFile(path, "mine\nb\nc\n");
  EXPECT_EQ(installer.inspect(installer.plugins()[0], installer.plugins()[0].placements[0]).at(0).state,
            PlaceReport::State::Edited);
  apply({.put = {pluginWithCommand("a\nb\nnew\n")}, .edits = Edits::Merge});
  EXPECT_EQ(readFile(path), "mine\nb\nnew\n");
  EXPECT_THAT(apply({.drop = {"kit"}}).backups, SizeIs(1));
  EXPECT_THAT(readFiles(project), IsEmpty());
}

TEST_F(InstallerSteps, ParkingTakesEditsAlongAndBringsThemBack) {
  apply({.put = {pluginWith("one")}});
  writeFiles(project, {{".claude/skills/alpha/notes.md", "mine"}});
  const Files enabled = readFiles(project);
  Installation plugin = installer.plugins()[0];
  plugin.placements[0].parked = {"claude-code"};
  apply({.put = {plugin}, .edits = Edits::Keep});
  EXPECT_EQ(readFiles(project), (Files{{".claude/skills.disabled/alpha/SKILL.md", "one"},
                                       {".claude/skills.disabled/alpha/notes.md", "mine"}}));
  plugin.placements[0].parked.clear();
  apply({.put = {plugin}, .edits = Edits::Keep});
  EXPECT_EQ(readFiles(project), enabled);
}

TEST_F(InstallerSteps, AnEditedCopyIsMergedFromTheVersionItHadNotFromThatOfALock) {
  apply({.put = {pluginWith("a\nb\nc\nd\n")}});
  writeFiles(project, {{".claude/skills/alpha/SKILL.md", "mine\nb\nc\nd\n"}});
  Installation pulled = installer.plugins()[0];
  pulled.placements[0].digest = treeDigest(oneFile("SKILL.md", "a\nb\nsecond\nd\n"));
  installer.assume({pulled});
  pulled.placements[0].agents = {"codex"};
  apply({.put = {pulled}, .edits = Edits::Keep});
  apply({.put = {pluginWith("a\nb\nsecond\nthird\n", {"codex"})}, .edits = Edits::Merge});
  EXPECT_EQ(readFiles(project), (Files{{".agents/skills/alpha/SKILL.md", "mine\nb\nsecond\nthird\n"}}));
}

TEST_F(InstallerSteps, ACopyOfUnknownVersionIsBackedUpWhenItGoes) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  writeFiles(project, {{".agents/skills/alpha/SKILL.md", "theirs"},
                       {".claude/skills/alpha", "-> ../../.agents/skills/alpha"}});
  Installation unknown = pluginWith("", {"claude-code", "codex"});
  unknown.placements[0].digest.reset();
  installer.assume({unknown});
  const Applied applied =
      apply({.put = {pluginWith("two", {"claude-code", "codex"})}, .edits = Edits::Merge});
  ASSERT_THAT(applied.backups, SizeIs(1));
  EXPECT_EQ(readFile(applied.backups[0].keptAt / "SKILL.md"), "theirs");
  EXPECT_EQ(readFiles(project),
            (Files{{".agents/skills/alpha/SKILL.md", "two"}, {".claude/skills/alpha/SKILL.md", "two"}}));
}

}  // namespace
}  // namespace skills::test
