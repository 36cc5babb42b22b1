#include "client/installer/installer.hpp"

#include "support/error.hpp"
#include "support/files/file_moves.hpp"
#include "tests/harness/sandbox.hpp"

// What happens between planning and applying, and steps that no single command isolates.
namespace skills::test {
namespace {

using testing::IsEmpty;
using testing::SizeIs;

class InstallerSteps : public SandboxTest {
 protected:
  static FileTree oneFile(const std::string& name, const std::string& text) {
    return {{RelativePath::require(name), {Blob(text)}}};
  }

  static FamilyState familyWith(const std::string& text, std::vector<std::string> agents = {"claude-code"}) {
    return {.id = "kit",
            .skills = {{.folder = SkillName::slug("alpha").value(),
                        .agents = std::move(agents),
                        .files = oneFile("SKILL.md", text)}}};
  }

  FamilyState familyWithServer(const std::string& value) const {
    return {
        .id = "kit",
        .settings = {{.label = "server db", .file = settings, .keys = {"servers", "db"}, .value = value}}};
  }

  Applied apply(const Request& request) { return installer.apply(installer.plan(request)); }

  Spool spool{root / "tmp"};
  Reporter reporter;
  Installer installer{
      environment, {Scope::Kind::Project, project}, spool, reporter, Installer::Access::Write};
  const fs::path settings = project / ".tool/settings.json";
};

TEST_F(InstallerSteps, WhatAppearsOrChangesWhileTheUserIsAskedIsBackedUp) {
  apply({.put = {familyWith("one")}});
  Plan plan = installer.plan({.put = {familyWith("two", {"claude-code", "codex"})}});
  installer.addDocuments(plan, {{project / "skills.json", "{}"}});
  EXPECT_THAT(plan.occupied, IsEmpty());
  writeFiles(
      project,
      {{".claude/skills/alpha/late.md", "a"}, {".agents/skills/alpha/SKILL.md", "b"}, {"skills.json", "c"}});
  const Files before = readFiles(project);
  EXPECT_THAT(installer.apply(plan).backups, SizeIs(3));
  installer.apply(installer.planUndo());
  EXPECT_EQ(readFiles(project), before);
}

TEST_F(InstallerSteps, FilesThatDoNotMatchTheirDigestAreRefused) {
  FamilyState family = familyWith("one");
  family.skills[0].digest = Digest::of("other");
  const auto unverified = testing::Throws<Error>(testing::Property(&Error::code, ExitCode::Unverified));
  EXPECT_THAT([&] { apply({.put = {family}}); }, unverified);
  FileTree supplied = *std::exchange(family.skills[0].files, std::nullopt);
  EXPECT_THAT([&] { apply({.put = {family}, .supply = [&](const auto&, const auto&) { return supplied; }}); },
              unverified);
  EXPECT_THAT(readFiles(project), IsEmpty());
}

TEST_F(InstallerSteps, ASettingLeavesNoTraceAndUndoRestoresIt) {
  apply({.put = {familyWithServer("1")}});
  const Files added = readFiles(project);
  apply({.drop = {"kit"}});
  EXPECT_THAT(readFiles(project), IsEmpty());
  installer.apply(installer.planUndo());
  EXPECT_EQ(readFiles(project), added);
  installer.apply(installer.planUndo());
  EXPECT_THAT(readFiles(project), IsEmpty());
}

TEST_F(InstallerSteps, ASettingsFileKeepsItsLinkItsModeAndWhatItsOwnerWrites) {
  writeFiles(project, {{"real.json", R"({"a": 1})"}, {".tool/settings.json", "-> ../real.json"}});
  setMode(project / "real.json", 0600);
  const Plan plan = installer.plan({.put = {familyWithServer("1")}});
  replaceFile(project / "real.json", R"({"a": 2})", Durability::Unsynced, 0600);
  installer.apply(plan);
  EXPECT_EQ(statusOf(settings).kind, FileKind::Link);
  EXPECT_EQ(statusOfTarget(settings).mode, 0600);
  std::string text = readFile(settings);
  ASSERT_THAT(text, testing::HasSubstr("db"));
  text[text.find('2')] = '3';
  replaceFile(project / "real.json", text);
  EXPECT_THAT(installer.apply(installer.planUndo()).backups, IsEmpty());
  EXPECT_EQ(readFile(settings), R"({"a": 3})");
}

TEST_F(InstallerSteps, AValueThatIsNotOursNeedsForceOrIsAConflict) {
  const std::string theirs = R"({"servers": {"db": "theirs"}})";
  writeFiles(project, {{".tool/settings.json", theirs}});
  EXPECT_THROW(apply({.put = {familyWithServer("1")}}), Error);
  EXPECT_EQ(readFile(apply({.put = {familyWithServer("1")}, .force = true}).backups.at(0).keptAt), theirs);
  writeFiles(project, {{".tool/settings.json", theirs}});
  EXPECT_FALSE(
      installer.plan({.put = {familyWithServer("1")}, .edits = Request::Edits::Merge}).changesAnything);
  EXPECT_THAT(installer.plan({.put = {familyWithServer("2")}, .edits = Request::Edits::Merge}).heldBack,
              SizeIs(1));
  EXPECT_THAT(apply({.drop = {"kit"}}).backups, SizeIs(1));
}

TEST_F(InstallerSteps, AnEqualValueThatWasThereFirstStaysTheUsers) {
  const std::string theirs = R"({"servers": {"db": 1}})";
  writeFiles(project, {{".tool/settings.json", theirs}});
  apply({.put = {familyWithServer("1")}});
  EXPECT_TRUE(
      installer.plan({.put = {familyWithServer("2")}, .edits = Request::Edits::Merge}).needsConsent());
  apply({.drop = {"kit"}});
  EXPECT_EQ(readFile(settings), theirs);
}

TEST_F(InstallerSteps, ASettingThatTwoFamiliesShareGoesWithTheLast) {
  FamilyState second = familyWithServer("1");
  second.id = "second";
  apply({.put = {familyWithServer("1"), second}});
  apply({.drop = {"kit"}});
  EXPECT_THAT(readFile(settings), testing::HasSubstr("db"));
  apply({.drop = {"second"}});
  EXPECT_THAT(readFiles(project), IsEmpty());
}

TEST_F(InstallerSteps, AnAssetIsMergedAndRemovedLikeASkill) {
  const fs::path path = project / ".claude/commands/review.md";
  const auto familyWithCommand = [&](const std::string& text) {
    const FileTree files = oneFile("review.md", text);
    return FamilyState{.id = "kit", .assets = {{"command /review", path, false, treeDigest(files), files}}};
  };
  apply({.put = {familyWithCommand("a\nb\nc\n")}});
  replaceFile(path, "mine\nb\nc\n");
  EXPECT_EQ(installer.inspect(installer.families()[0].assets[0]).state, PlaceReport::State::Edited);
  apply({.put = {familyWithCommand("a\nb\nnew\n")}, .edits = Request::Edits::Merge});
  EXPECT_EQ(readFile(path), "mine\nb\nnew\n");
  EXPECT_THAT(apply({.drop = {"kit"}}).backups, SizeIs(1));
  EXPECT_THAT(readFiles(project), IsEmpty());
}

TEST_F(InstallerSteps, ParkingTakesEditsAlongAndBringsThemBack) {
  apply({.put = {familyWith("one")}});
  writeFiles(project, {{".claude/skills/alpha/notes.md", "mine"}});
  const Files enabled = readFiles(project);
  FamilyState family = installer.families()[0];
  family.skills[0].parked = {"claude-code"};
  apply({.put = {family}, .edits = Request::Edits::Keep});
  EXPECT_EQ(readFiles(project), (Files{{".claude/skills.disabled/alpha/SKILL.md", "one"},
                                       {".claude/skills.disabled/alpha/notes.md", "mine"}}));
  family.skills[0].parked.clear();
  apply({.put = {family}, .edits = Request::Edits::Keep});
  EXPECT_EQ(readFiles(project), enabled);
}

TEST_F(InstallerSteps, AnEditedCopyIsMergedFromTheVersionItHadNotFromThatOfALock) {
  apply({.put = {familyWith("a\nb\nc\nd\n")}});
  writeFiles(project, {{".claude/skills/alpha/SKILL.md", "mine\nb\nc\nd\n"}});
  FamilyState pulled = installer.families()[0];
  pulled.skills[0].digest = treeDigest(oneFile("SKILL.md", "a\nb\nsecond\nd\n"));
  installer.assume({pulled});
  pulled.skills[0].agents = {"codex"};
  apply({.put = {pulled}, .edits = Request::Edits::Keep});
  apply({.put = {familyWith("a\nb\nsecond\nthird\n", {"codex"})}, .edits = Request::Edits::Merge});
  EXPECT_EQ(readFiles(project), (Files{{".agents/skills/alpha/SKILL.md", "mine\nb\nsecond\nthird\n"}}));
}

TEST_F(InstallerSteps, ACopyOfUnknownVersionIsBackedUpWhenItGoes) {
  writeFiles(project, {{".agents/skills/alpha/SKILL.md", "theirs"},
                       {".claude/skills/alpha", "-> ../../.agents/skills/alpha"}});
  FamilyState unknown = familyWith("", {"claude-code", "codex"});
  unknown.skills[0].files.reset();
  installer.assume({unknown});
  const Applied applied =
      apply({.put = {familyWith("two", {"claude-code", "codex"})}, .edits = Request::Edits::Merge});
  ASSERT_THAT(applied.backups, SizeIs(1));
  EXPECT_EQ(readFile(applied.backups[0].keptAt / "SKILL.md"), "theirs");
  EXPECT_EQ(readFiles(project),
            (Files{{".agents/skills/alpha/SKILL.md", "two"}, {".claude/skills/alpha/SKILL.md", "two"}}));
}

}  // namespace
}  // namespace skills::test
