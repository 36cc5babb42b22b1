// Patches go both ways between git and this program.

#include "support/digest.hpp"
#include "tests/end-to-end/sharing/sharing_fixture.hpp"

namespace skills::test {
namespace {

class GitPatches : public SharingTest {
 protected:
  GitPatches() {
    release(upstreamFiles);
    addUpstream();
    git(root, {"clone", "-q", root / "upstream", fork});
  }

  void editFork(const std::string& file, const std::string& from, const std::string& to) const {
    replaceIn(forkAlpha / file, from, to);
  }
  void commitFork() const {
    git(fork, {"add", "-A"});
    git(fork, {"commit", "-qm", "Change é", "-m", "Because:\n- one\n+ two"});
  }
  /// Makes the output of a command in the fork the plugin's patch, and installs that.
  Outcome installOutputOf(const Words& command) const {
    nameByHand(execute(fork, command).out);
    return run({"install"});
  }

  const Files upstreamFiles{{"skills/alpha/dos.md", "one\r\ntwo\r\nthree\r\n"},
                            {"skills/alpha/gone.md", "gone\r\n"},
                            {"skills/alpha/mixed.md", "one\ntwo\r\nthree\nfour\n"},
                            {"skills/alpha/café.md", "1\n2\n3\n4\n5\n6\n7\n8\n9\n"},
                            {"skills/alpha/a b.md", "spaced\n"},
                            {"skills/alpha/logo.png", std::string("\0PNG", 4)}};
  const Path fork = root / "fork";
  const Path forkAlpha = fork / "skills/alpha";
  const Path recorded = project / "skills-patches/upstream.patch";
};

TEST_F(GitPatches, GitAppliesOursWhateverTheLineEndingsAndNames) {
  SKIP_ON_WINDOWS("no name can hold a quote");
  replaceIn(claudeAlpha / "dos.md", "two", "2\r\nmore");
  replaceIn(claudeAlpha / "mixed.md", "three", "3");
  replaceIn(claudeAlpha / "a b.md", "spaced\n", "no break");
  removeTree(claudeAlpha / "gone.md");
  removeTree(claudeAlpha / "logo.png");
  writeFiles(claudeAlpha, {{"new/say \"é\"", ""}, {"new/logo.png", std::string("\0PNG", 4)}});
  const Files edited = readFiles(claudeAlpha);
  given({"patch", "alpha", "new"});
  EXPECT_EQ(readFiles(codexAlpha), edited);
  git(fork, {"apply", recorded});
  EXPECT_EQ(readFiles(forkAlpha), edited);

  // Git takes the CRs out of the committed patch, or gives every line one.
  ignoreInstalledFiles();
  replaceFile(project / ".gitattributes", "* text=auto\n");
  for (const char* conversion : {"core.autocrlf=input", "core.autocrlf=true"}) {
    cloneForTeammate({"-c", conversion});
    EXPECT_THAT(teammate.run({"install", "--frozen"}), Succeeds());
    EXPECT_EQ(readFiles(teammate.project / ".agents/skills/alpha"), edited);
    EXPECT_THAT(teammate.run({"verify"}), Succeeds());
  }
}

TEST_F(GitPatches, OneThatAnEarlierReleaseWroteKeepsItsDigestAndItsResult) {
  const std::string text =
      "diff --git a/skills/alpha/dos.md b/skills/alpha/dos.md\n--- a/skills/alpha/dos.md\n"
      "+++ b/skills/alpha/dos.md\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n"
      "diff --git a/skills/alpha/mixed.md b/skills/alpha/mixed.md\n--- a/skills/alpha/mixed.md\n"
      "+++ b/skills/alpha/mixed.md\n@@ -1,4 +1,4 @@\n one\n two\n-three\n+3\n four\n";
  nameByHand(text);
  given({"install"});
  EXPECT_EQ(lockEntry()["patch"]["digest"], Digest::of(text).text());
  EXPECT_EQ(readFile(codexAlpha / "dos.md"), "one\r\n2\r\nthree\r\n");
  EXPECT_EQ(readFile(codexAlpha / "mixed.md"), "one\r\ntwo\r\n3\r\nfour\r\n");
  given({"patch", "alpha"});
  git(fork, {"apply", project / "fix.patch"});
  EXPECT_EQ(readFile(forkAlpha / "dos.md"), "one\r\n2\r\nthree\r\n");
}

TEST_F(GitPatches, EveryFormOfGitsOutputGivesWhatGitHas) {
  editFork("dos.md", "two", "2");
  editFork("a b.md", "spaced", "edited");
  writeFiles(forkAlpha, {{"copy.md", readFile(forkAlpha / "SKILL.md") + "More.\n"}, {"short-lived", "x\n"}});
  editFork("SKILL.md", "top", "first");
  git(forkAlpha, {"mv", "café.md", "thé vert.md"});
  commitFork();
  editFork("SKILL.md", "first", "second");
  editFork("thé vert.md", "9", "nine");
  git(forkAlpha, {"mv", "logo.png", "icon.png"});
  git(forkAlpha, {"rm", "-q", "gone.md", "short-lived"});
  commitFork();
  writeFiles(forkAlpha, {{"café.md", "anew\n"}, {"vide é", ""}});
  commitFork();
  for (const Words& command : std::vector<Words>{
           {"git", "format-patch", "--stdout", "-3"},
           {"git", "format-patch", "--stdout", "-3", "-C", "--cover-letter", "--base=HEAD~3"},
           {"git", "format-patch", "--stdout", "-3", "--attach"},
           {"git", "log", "-p", "--stat", "--reverse", "-3"},
           {"git", "diff", "HEAD~3", "-B", "-C"},
           {"git", "diff", "HEAD~3", "--no-prefix"},
           {"git", "-c", "diff.mnemonicPrefix=true", "-c", "core.quotePath=false", "diff", "HEAD~3"}}) {
    SCOPED_TRACE(join(command, " "));
    EXPECT_THAT(installOutputOf(command), Succeeds());
    EXPECT_EQ(readFiles(codexAlpha), readFiles(forkAlpha));
    EXPECT_THAT(run({"verify"}), Succeeds());
  }
}

TEST_F(GitPatches, ADiffOfTwoFoldersAddsAndDeletes) {
  SKIP_ON_WINDOWS("it has no diff");
  editFork("mixed.md", "three", "3");
  removeTree(forkAlpha / "gone.md");
  writeFiles(forkAlpha, {{"new é.md", "new\n"}});
  EXPECT_THAT(installOutputOf({"sh", "-c", "cd .. && diff -ruN -x .git upstream fork"}), Succeeds());
  EXPECT_EQ(readFiles(codexAlpha), readFiles(forkAlpha));
}

TEST_F(GitPatches, ASeriesWithARenameIsMergedIntoANewVersion) {
  git(forkAlpha, {"mv", "café.md", "tea.md"});
  git(forkAlpha, {"mv", "logo.png", "icon.png"});
  editFork("tea.md", "1", "one");
  commitFork();
  editFork("tea.md", "9", "nine");
  commitFork();
  ASSERT_THAT(installOutputOf({"git", "format-patch", "--stdout", "-2"}), Succeeds());
  Files next = upstreamFiles;
  next["skills/alpha/café.md"] = "1\n2\nthree\n4\n5\n6\n7\n8\n9\n";
  release(next);
  given({"update"});
  editFork("tea.md", "3", "three");
  EXPECT_EQ(readFiles(codexAlpha), readFiles(forkAlpha));
  git(root / "upstream", {"apply", project / "fix.patch"});
  EXPECT_EQ(readFiles(root / "upstream/skills/alpha"), readFiles(forkAlpha));
}

TEST_F(GitPatches, WhatCannotBeTakenIsNamed) {
  const Files before = readFiles(codexAlpha);
  editFork("dos.md", "two", "2");
  editFork("logo.png", "PNG", "GIF");
  commitFork();
  EXPECT_THAT(installOutputOf({"git", "format-patch", "--stdout", "-1"}), Exits(3, "binary file"));
  EXPECT_THAT(installOutputOf({"git", "diff", "HEAD~1"}), Exits(3, "binary file"));
  const auto renaming = [](const std::string& from, const std::string& to) {
    return fmt::format("diff --git a/x b/y\nrename from {}\nrename to {}\n", from, to);
  };
  const std::string away = renaming("skills/alpha/dos.md", "x");
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {renaming(R"("\056\056/secret")", "x"), "leaves the plugin"},
           {renaming("skills/alpha/dos.md", "skills/alpha/gone.md"), "does not fit"},
           {away + "-- \n" + away, "gone by then"},
           {"diff --git a/x b/y\n", "it names two files"},
           {"diff --cc x\n--- a/x\n+++ b/x\n@@@ -1,1 -1,1 +1,1 @@@\n", "combined diff"}}) {
    nameByHand(text);
    EXPECT_THAT(run({"install"}), Exits(3, cause)) << text;
  }
  EXPECT_EQ(readFiles(codexAlpha), before);
}

}  // namespace
}  // namespace skills::test
