#include <filesystem>

#include "support/collections.hpp"
#include "support/files/system_calls.hpp"
#include "support/sqlite.hpp"
#include "support/text/text.hpp"
#include "tests/end-to-end/installer/installer_fixture.hpp"

namespace skills::test {
namespace {

using testing::Contains;
using testing::IsEmpty;

using Records = InstallerTest;

TEST_F(Records, FilesLandByteForByte) {
  const Files files{{"alpha/SKILL.md", alpha},     {"alpha/.hidden", "dot"},
                    {"alpha/metadata.json", "{}"}, {"alpha/bin/run*", "#!/bin/sh\r\n"},
                    {"alpha/empty", ""},           {"alpha/日本語 x.bin", std::string("\0\xff\n", 3)}};
  release(files);
  writeFiles(kit / "skills/alpha",
             {{".git/HEAD", "x"}, {"__pycache__/a.pyc", "x"}, {"__pypackages__/b", "x"}});
  EXPECT_THAT(add({"-a", "claude-code"}), Succeeds("bin/run"));
  EXPECT_EQ(readFiles(project / ".claude/skills"), files);
  EXPECT_FALSE(statusOf(project / ".claude/skills/alpha/.git").exists());
  EXPECT_EQ(std::filesystem::hard_link_count((project / ".claude/skills/alpha/SKILL.md").string()), 1);
}

TEST_F(Records, AreWrittenInTheCurrentSchemaHoweverLittleTheyHold) {
  ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
  const auto files = filtered(filesBelow(root / "skills-home"),
                              [](const Path& file) { return file.fileName() == "records.db"; });
  ASSERT_EQ(files.size(), 1U);
  Database records(files.front(), Database::Access::ReadOnly);
  Statement version = records.prepare("PRAGMA user_version");
  ASSERT_TRUE(version.next());
  EXPECT_EQ(version.integer(0), 2);
}

TEST_F(Records, RemovalNeedsNeitherSourceNorCacheAndTakesOnlyWhatWeMade) {
  writeFiles(project, {{".agents/", ""}, {".roo/skills/theirs/SKILL.md", skillText("theirs")}});
  const Files before = readFiles(project);
  ASSERT_THAT(add({"-a", "claude-code", "codex", "roo"}), Succeeds());
  removeTree(kit);
  removeTree(root / "skills-home/cache");
  ASSERT_THAT(run({"remove", "--all", "-y"}), Succeeds());
  EXPECT_EQ(installed(), before);
  EXPECT_THAT(backedUp(), IsEmpty());
}

TEST_F(Records, RemovingOneSkillInACloneFetchesNoOther) {
  release({{"alpha/SKILL.md", alpha}, {"beta/SKILL.md", skillText("beta")}});
  ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
  for (const Path& folder : {kit, root / "skills-home", project / ".claude"}) {
    removeTree(folder);
  }
  EXPECT_THAT(run({"remove", "beta", "-y"}), Succeeds());
  EXPECT_THAT(readFile(project / "skills.lock"), testing::Not(testing::HasSubstr("beta")));
}

TEST_F(Records, RemovingForOneRuntimeLeavesTheOtherRecorded) {
  ASSERT_THAT(add({"-a", "claude-code", "codex"}), Succeeds());
  ASSERT_THAT(run({"remove", "alpha", "-y", "-a", "claude-code"}), Succeeds());
  release({{"alpha/SKILL.md", alpha + "More.\n"}});
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), (Files{{".agents/skills/alpha/SKILL.md", alpha + "More.\n"}}));
}

TEST_F(Records, EditsSurviveEveryCommandInPlaceOrInANamedBackup) {
  for (const Words& command : std::vector<Words>{{"update", "-y"},
                                                 {"update", "-y", "--force"},
                                                 {"add", kit, "-y"},
                                                 {"install"},
                                                 {"remove", "kit", "-y"}}) {
    const std::string name = join(command, " ");
    SCOPED_TRACE(name);
    ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
    const Files edits{{"SKILL.md", alpha + name}, {"notes.md", name}};
    writeFiles(project / ".claude/skills/alpha", edits);
    if (command.front() != "install") {
      release({{"alpha/SKILL.md", alpha}, {"alpha/side.md", name + "!"}});
    }
    const Outcome outcome = run(command);
    EXPECT_THAT(outcome, Succeeds("Backup of .claude/skills/alpha"));
    EXPECT_THAT(backedUp(), testing::Contains(alpha + name));
    const bool ends = command.front() == "remove";
    EXPECT_EQ(contains(backedUp(), name), ends);
    EXPECT_EQ(readFileIfExists(project / ".claude/skills/alpha/notes.md") == name, !ends);
  }
}

TEST_F(Records, AnEditOfTheSameSizeAndTimeIsSeen) {
  ASSERT_THAT(add({"-g", "-a", "claude-code"}), Succeeds());
  const Path file = home / ".claude/skills/alpha/SKILL.md";
  const std::int64_t modified = statusOf(file).modifyTimeNs;
  File edit = File::openToAppend(file);
  edit.truncate(0);
  edit.write(replaceAll(alpha, "Top", "Tip"));
  ASSERT_FALSE(os::setModifyTime(file, modified));
  EXPECT_THAT(run({"verify", "-g"}), Exits(3, "alpha"));
}

TEST_F(Records, LineEndingsAndPythonCachesAreNoEdit) {
  ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
  writeFiles(project / ".claude/skills/alpha",
             {{"SKILL.md", replaceAll(alpha, "\n", "\r\n")}, {"__pycache__/x.pyc", "x"}});
  EXPECT_THAT(run({"verify"}), Succeeds());
  EXPECT_THAT(add({}), Succeeds("Nothing to change"));
  removeTree(root / "skills-home");  // As in a clone.
  EXPECT_THAT(run({"verify"}), Succeeds());
  release({{"alpha/SKILL.md", alpha + "More.\n"}});
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), (Files{{".claude/skills/alpha/SKILL.md", alpha + "More.\n"}}));
  EXPECT_THAT(backedUp(), IsEmpty());
}

TEST_F(Records, AnAuthorsOwnFolderIsLeftWhole) {
  const Files original{{"skills/mine/SKILL.md", skillText("mine")},
                       {".agents/skills/other/SKILL.md", "\n" + skillText("other")}};
  writeFiles(project, original);
  // OpenClaw's project folder is `skills`.
  ASSERT_THAT(run({"add", ".", "-y", "-s", "mine", "-a", "openclaw", "claude-code"}), Succeeds());
  ASSERT_THAT(run({"add", "./.agents/skills", "-y", "-a", "codex", "claude-code"}), Succeeds());
  EXPECT_TRUE(installed().contains(".claude/skills/other/SKILL.md"));
  release({{"mine/SKILL.md", skillText("mine", "A rival.\n")}});
  EXPECT_THAT(add({"-a", "openclaw", "--force"}), Exits(3, "is never replaced"));
  removeTree(root / "skills-home");  // The lock alone must be enough to know them.
  ASSERT_THAT(run({"remove", "--all", "-y"}), Succeeds());
  Files left = installed();
  left.erase(".claude/skills/");
  EXPECT_EQ(left, original);
}

TEST_F(Records, ANameHasOneOwnerInADestination) {
  const std::string rivalText = skillText("alpha", "A rival.\n");
  const Path rival = folderWith("rival", {{"alpha/SKILL.md", rivalText}});
  ASSERT_THAT(add({"-g", "-a", "claude-code", "codex"}), Succeeds());
  const Outcome refused = run({"add", rival, "-y", "-g", "-a", "claude-code"});
  for (const char* part : {"kit", "rival", "--as", "--force"}) {
    EXPECT_THAT(refused, Exits(3, part));
  }
  ASSERT_THAT(run({"add", rival, "-y", "-g", "-a", "claude-code", "--force"}), Succeeds());
  // The loser's link pointed at the copy that it lost.
  EXPECT_EQ(readFiles(home),
            (Files{{".claude/skills/alpha/SKILL.md", rivalText}, {".codex/skills/alpha/SKILL.md", alpha}}));
  ASSERT_THAT(run({"remove", "kit", "-y", "-g"}), Succeeds());
  EXPECT_EQ(readFiles(home), (Files{{".claude/skills/alpha/SKILL.md", rivalText}}));
  ASSERT_THAT(add({"-g", "-a", "claude-code", "--as", "second"}), Succeeds());
  EXPECT_THAT(readFile(home / ".claude/skills/second/SKILL.md"), testing::HasSubstr("name: second"));
}

TEST_F(Records, APluginMovesAsOne) {
  release({{"alpha/SKILL.md", alpha},
           {"dropped/SKILL.md", skillText("dropped")},
           {"old/SKILL.md", skillText("old")}});
  ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
  const Files next{
      {"alpha/SKILL.md*", alpha}, {"added/SKILL.md", skillText("added")}, {"new/SKILL.md", skillText("new")}};
  release(next);
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(readFiles(project / ".claude/skills"), next);
}

TEST_F(Records, AnUpdateLeavesAStrangerThatHasANewSiblingsName) {
  ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
  writeFiles(project, {{".claude/skills/beta/SKILL.md", "mine"}});
  const Files before = readFiles(project);
  release({{"alpha/SKILL.md", alpha + "More.\n"}, {"beta/SKILL.md", skillText("beta")}});
  EXPECT_THAT(run({"update", "-y"}), Exits(3, ".claude/skills/beta was not installed by skills"));
  EXPECT_EQ(readFiles(project), before);
}

TEST_F(Records, LinksInAProjectBecomeCopies) {
  ASSERT_THAT(add({"-a", "claude-code", "codex"}), Succeeds());
  const Files copies = installed();
  writeFiles(project, {{".claude/skills/alpha", "-> ../../.agents/skills/alpha"}});
  ASSERT_THAT(run({"install"}), Succeeds());
  EXPECT_EQ(installed(), copies);
  EXPECT_THAT(backedUp(), IsEmpty());
}

TEST_F(Records, ALiveLinkGoesWithoutItsWorkingCopy) {
  ASSERT_THAT(add({"-g", "--link", "-a", "claude-code", "codex"}), Succeeds());
  const std::string link = "-> " + (kit / "skills/alpha").string();
  EXPECT_EQ(readFiles(home), (Files{{".claude/skills/alpha", link}, {".codex/skills/alpha", link}}));
  writeFiles(kit, {{"skills/alpha/draft.md", "new"}});
  const Files workingCopy = readFiles(kit);
  EXPECT_THAT(run({"verify", "-g"}), Succeeds());
  ASSERT_THAT(run({"remove", "alpha", "-g", "-y"}), Succeeds());
  EXPECT_THAT(readFiles(home), IsEmpty());
  EXPECT_EQ(readFiles(kit), workingCopy);
}

TEST_F(Records, ADamagedLockIsNeitherReadAsEmptyNorOverwritten) {
  ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
  const std::string sound = readFile(project / "skills.lock");
  const Path other = folderWith("other", {{"SKILL.md", skillText("other")}});
  for (const std::string& damaged : {std::string(), sound.substr(0, sound.size() / 2),
                                     "<<<<<<< ours\n" + sound + "=======\n" + sound + ">>>>>>> theirs\n"}) {
    writeFiles(project, {{"skills.lock", damaged}});
    const Files before = readFiles(project);
    for (const Words& command :
         std::vector<Words>{{"add", other, "-y"}, {"remove", "--all", "-y"}, {"update", "-y"}}) {
      EXPECT_THAT(run(command), Exits(1, "skills.lock"));
    }
    EXPECT_EQ(readFiles(project), before);
  }
}

TEST_F(Records, IgnoredSkillsFollowALockThatWasPulled) {
  ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
  release({{"alpha/SKILL.md", alpha + "More.\n"}});
  const Path teammate = newRepository("teammate");
  ASSERT_THAT(runIn(teammate, {"add", kit, "-y", "-a", "claude-code"}), Succeeds());
  writeFiles(project, {{"skills.lock", readFile(teammate / "skills.lock")}});
  EXPECT_THAT(run({"verify"}), Exits(3, "alpha"));
  ASSERT_THAT(run({"install"}), Succeeds());
  EXPECT_EQ(installed(), (Files{{".claude/skills/alpha/SKILL.md", alpha + "More.\n"}}));
  EXPECT_THAT(backedUp(), IsEmpty());
}

TEST_F(Records, ADamagedPackedVersionIsNeverInstalled) {
  ASSERT_THAT(add({"-a", "claude-code"}), Succeeds());
  for (const auto& [path, content] : readFiles(root / "skills-home")) {
    if (path.find("/versions/") != std::string::npos) {
      writeFiles(root / "skills-home", {{path, replaceAll(content, "Top", "Bad")}});
    }
  }
  for (int round = 0; round < 2; ++round) {
    removeTree(project / ".claude");
    ASSERT_THAT(run({"install"}), Succeeds());
    EXPECT_THAT(installed(), Contains(testing::Pair(".claude/skills/alpha/SKILL.md", alpha)));
    removeTree(kit);  // The second round needs the pack to have been mended.
  }
}

}  // namespace
}  // namespace skills::test
