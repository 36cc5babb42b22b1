#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Key;

class PublishedFiles : public SandboxTest {
 protected:
  Outcome add(const Files& files, std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"add", folderWith("source", files), "-y", "-a", "codex"});
    return run(more);
  }
  Files installed() const { return readFiles(project / ".agents/skills"); }
};

TEST_F(PublishedFiles, AreMendedInTheInstalledCopyAlone) {
  std::string utf16 = "\xFF\xFE";
  for (const char letter : skillText("wide")) {
    utf16 += {letter, '\0'};
  }
  const Files source{
      {"colon/SKILL.md", "---\nname: colon\ndescription: a: b\nargument-hint: [x] y\n---\nBody\n"},
      {"blank/SKILL.md", "\n" + skillText("blank")},
      {"wide/SKILL.md", utf16},
      {"lower/skill.md", skillText("lower")},
      {"lower/notes.md", "\xEF\xBB\xBFkept"}};
  EXPECT_THAT(add(source), AllOf(Succeeds("quoted the value of `description`"), Succeeds("UTF-16"),
                                 Succeeds("blank lines"), Succeeds("renamed skill.md")));
  EXPECT_EQ(installed(),
            (Files{{"colon/SKILL.md",
                    "---\nname: colon\ndescription: \"a: b\"\nargument-hint: \"[x] y\"\n---\nBody\n"},
                   {"blank/SKILL.md", skillText("blank")},
                   {"wide/SKILL.md", skillText("wide")},
                   {"lower/SKILL.md", skillText("lower")},
                   {"lower/notes.md", "\xEF\xBB\xBFkept"}}));
  EXPECT_EQ(readFiles(root / "source"), source);
  EXPECT_THAT(run({"verify"}), Succeeds());
}

TEST_F(PublishedFiles, NamesThatSanitiseAlikeAreNeverMergedInSilence) {
  EXPECT_THAT(add({{"a/SKILL.md", skillText("My Skill")},
                   {"b/SKILL.md", skillText("my-skill")},
                   {"ja/SKILL.md", skillText("日本語")},
                   {"中文/SKILL.md", skillText("中文")},
                   {"c/SKILL.md", skillText("../../up")}}),
              Succeeds("`my-skill` repeats: a is used, and not b"));
  EXPECT_EQ(installed(), (Files{{"my-skill/SKILL.md", skillText("My Skill")},
                                {"ja/SKILL.md", skillText("日本語")},
                                {"中文/SKILL.md", skillText("中文")},
                                {"up/SKILL.md", skillText("../../up")}}));
}

TEST_F(PublishedFiles, TwoSourcesCannotShareAName) {
  ASSERT_THAT(add({{"SKILL.md", skillText("pdf", "First\n")}}), Succeeds());
  const std::string other = folderWith("other", {{"SKILL.md", skillText("pdf", "Second\n")}});
  EXPECT_THAT(run({"add", other, "-y", "-a", "codex"}), AllOf(Exits(3, "../source"), Exits(3, "../other")));
  EXPECT_THAT(run({"add", other, "-y", "-a", "codex", "--as", "pdf-two"}), Succeeds());
  EXPECT_EQ(installed().at("pdf/SKILL.md"), skillText("pdf", "First\n"));
  EXPECT_EQ(installed().at("pdf-two/SKILL.md"),
            replaceAll(skillText("pdf", "Second\n"), "name: pdf", "name: pdf-two"));
}

TEST_F(PublishedFiles, ALinkOutOfTheSourceIsLeftOutOfAFolderAndARepository) {
  writeFiles(root, {{"private/key", "secret"}});
  const Path repository = newRepository("linked");
  writeFiles(repository, {{"s/SKILL.md", skillText("s")},
                          {"LICENSE", "MIT"},
                          {"s/LICENSE", "-> ../LICENSE"},
                          {"s/absolute", "-> " + (root / "private/key").string()},
                          {"s/relative", "-> ../../private/key"},
                          {"s/folder", "-> ../../private"},
                          {"elsewhere/dangling", "-> nothing"}});
  git(repository, {"add", "."});
  git(repository, {"commit", "-m", "Publish"});
  for (const std::string& source : {repository.string(), "file://" + repository.string()}) {
    EXPECT_THAT(run({"add", source, "-y", "-a", "codex"}),
                AllOf(Succeeds("left out s/absolute"), Succeeds("left out s/relative"),
                      Succeeds("left out s/folder")));
    EXPECT_EQ(installed(), (Files{{"s/SKILL.md", skillText("s")}, {"s/LICENSE", "MIT"}}));
    ASSERT_THAT(run({"remove", "s", "-y"}), Succeeds());
  }
}

TEST_F(PublishedFiles, AddSaysWhatItPassesOver) {
  const Files source{{"skills/a/SKILL.md", skillText("a", "See [b](../b/SKILL.md).\n")},
                     {"skills/b/SKILL.md", skillText("b")},
                     {"skills/bad/SKILL.md", "No frontmatter"},
                     {"docs/x/deep/SKILL.md", skillText("deep")}};
  EXPECT_THAT(add(source, {"-s", "bad"}), Exits(3, "there is no frontmatter"));
  EXPECT_THAT(add(source, {"--verbose", "-s", "a", "deep"}), Succeeds("../b/SKILL.md"));
  EXPECT_THAT(installed(), ElementsAre(Key("a/SKILL.md"), Key("deep/SKILL.md")));
  EXPECT_THAT(add(source), AllOf(Succeeds("skipped skills/bad/SKILL.md"), Succeeds("docs/x/deep")));
}

TEST_F(PublishedFiles, ManifestsMayHaveAByteOrderMarkAndCrlf) {
  Files source{{".claude-plugin/marketplace.json",
                "\xEF\xBB\xBF{\r\n\"plugins\": [{\"name\": \"p\", \"source\": \"./x/p\"}]}\r\n"},
               {"x/p/plugin.json", "\xEF\xBB\xBF{\"name\": \"p\",\r\n\"skills\": \"./own\"}"},
               {"x/p/own/a/SKILL.md", skillText("a")},
               {"skills/b/SKILL.md", skillText("b")}};
  const Json listed = add(source, {"--list", "--json"}).json();
  ASSERT_EQ(listed.size(), 2U);
  EXPECT_EQ(listed[1]["plugin"], "p");
  source["x/p/plugin.json"] = "{\"name\": \"p\",\n\"skills\": \"./own\",\n}";
  EXPECT_THAT(add(source), AllOf(Succeeds("x/p/plugin.json"), Succeeds("comma")));
}

TEST_F(PublishedFiles, ARepositoryThatIsOneSkillNeverSwallowsItsOwnInstalledCopy) {
  writeFiles(project, {{"SKILL.md", skillText("mine")}});
  ASSERT_THAT(run({"add", ".", "-y", "-a", "codex"}), Succeeds());
  const Files first = readFiles(project);
  EXPECT_THAT(run({"add", ".", "-y", "-a", "codex"}), Succeeds());
  EXPECT_EQ(readFiles(project), first);
}

TEST_F(PublishedFiles, AProjectOffersItsOriginalsAndNotWhatWasInstalledIntoIt) {
  ASSERT_THAT(add({{"SKILL.md", skillText("theirs")}}), Succeeds());
  writeFiles(project, {{".claude/skills/mine/SKILL.md", skillText("mine")}});
  ASSERT_THAT(run({"add", ".", "-y", "-a", "codex"}), Succeeds());
  const Json offered = run({"add", ".", "--list", "--json"}).json();
  ASSERT_EQ(offered.size(), 1U);
  EXPECT_THAT(offered[0]["path"].get<std::string>(), HasSubstr(".claude/skills/mine"));
}

using Init = SandboxTest;

TEST_F(Init, WritesASkillThatPassesTheAuditAndNeverOverwrites) {
  EXPECT_THAT(run({"init", "notes", "--dry-run"}), Succeeds("notes/SKILL.md"));
  EXPECT_EQ(readFiles(project), Files());
  ASSERT_THAT(run({"init", "notes"}), Succeeds("notes/SKILL.md"));
  EXPECT_THAT(run({"audit", "--strict", "notes"}), Succeeds());
  writeFiles(project, {{"mine/skill.md", "Mine"}});
  EXPECT_THAT(runIn(project / "mine", {"init"}), Exits(3, "already exists"));
  EXPECT_EQ(readFiles(project / "mine"), (Files{{"skill.md", "Mine"}}));
}

TEST_F(Init, GivesAValidNameToAnyFolder) {
  EXPECT_THAT(run({"init", "My_Notes: v2"}), Succeeds("named my-notes-v2"));
  EXPECT_THAT(run({"init", "2024"}), Succeeds());
  EXPECT_THAT(readFile(project / "2024/SKILL.md"), HasSubstr("name: \"2024\"\n"));
  EXPECT_THAT(run({"init", "日本語"}), Exits(2, "lower-case"));
}

TEST_F(Init, MakesAPluginThatInstalls) {
  ASSERT_THAT(run({"init", "--plugin", "kit"}), Succeeds("plugin.json"));
  const Json rows = run({"add", "./kit", "-y", "-a", "codex", "--json"}).json();
  EXPECT_EQ(rows.at(0)["name"], "kit");
  EXPECT_EQ(rows.at(0)["version"], "0.1.0");
}

class Use : public SandboxTest {
 protected:
  Use() {
    environment.variables["TMPDIR"] = root / "temporary";
    writeFiles(
        root / "source",
        {{"one/SKILL.md", skillText("one")}, {"two/SKILL.md", skillText("two")}, {"two/run.sh*", "true"}});
  }
};

TEST_F(Use, PrintsOneSkillAndInstallsNothing) {
  EXPECT_THAT(run({"use", "../source"}), Exits(2, "one, two"));
  EXPECT_THAT(run({"use", "../source", "-s", "onr"}), Exits(3, "did you mean `one`"));
  EXPECT_THAT(run({"use", "../source", "-s", "one"}).out,
              ::testing::EndsWith("<SKILL.md>\n" + skillText("one") + "\n</SKILL.md>\n"));
  EXPECT_FALSE(statusOf(root / "temporary").exists());

  const std::string prompt = run({"use", "../source", "-s", "two"}).out;
  const auto lines = splitLines(prompt);
  EXPECT_EQ(readFiles(lines.at(lines.size() - 3)), readFiles(root / "source/two"));
  EXPECT_THAT(run({"use", "find-skills"}), Succeeds("name: find-skills"));
  EXPECT_EQ(readFiles(project), Files());
}

TEST_F(Use, StartsTheAgentWithThePromptAndPassesOnItsExitCode) {
  environment.variables["PATH"] = root / "programs";
  EXPECT_THAT(run({"use", "../source", "-s", "one", "-a", "codex"}), Exits(1, "PATH"));
  writeFiles(root / "programs", {{"codex*", "#!/bin/sh\nprintf '%s:%s' $# \"$1\"\nexit 7\n"}});
  EXPECT_THAT(run({"use", "../source", "-s", "one", "-a", "codex"}),
              Exits(7, "1:" + run({"use", "../source", "-s", "one"}).out));
}

TEST_F(Use, StopsAtHiddenText) {
  writeFiles(root / "source", {{"one/SKILL.md", skillText("one", "Plain\U000E0041\U000E0042\n")}});
  const Outcome refused = run({"use", "../source", "-s", "one"});
  EXPECT_THAT(refused, Exits(3, "--force"));
  EXPECT_EQ(refused.out, "");
}

}  // namespace
}  // namespace skills::test
