#include <algorithm>

#include "support/digest.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "tests/end-to-end/sources/remotes.hpp"

namespace skills::test {
namespace {

using GitSourceTest = RemotesTest;

TEST_F(GitSourceTest, IsAddedUpdatedAndRestoredAtItsCommit) {
  const Files first = skillsNamed({"edited", "dropped"}) + Files{{"edited/run.sh", "echo\n"}};
  const std::string commit = push("o/r", below("skills", first));
  ASSERT_THAT(add({"o/r"}), Succeeds("pinned to a commit"));
  EXPECT_EQ(installed(), first);
  EXPECT_THAT(readFile(project / "skills.lock"), testing::HasSubstr(commit));

  const Files second = skillsNamed({"edited", "new"}) + Files{{"edited/run.sh*", "echo\n"}};
  push("o/r", below("skills", second));
  EXPECT_EQ(restored(false), first);
  EXPECT_EQ(restored(true), first);
  EXPECT_EQ(run({"outdated", "--json"}).json()[0]["status"], "outdated");
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), second);
}

TEST_F(GitSourceTest, EveryFormOfAddressInstallsWhatItNames) {
  const std::string old = push("o/r", below("skills", skillsNamed({"a", "b"}, "Old.\n")));
  git(remoteFolder("o/r"), {"tag", "-am", "Release", "v1"});
  git(remoteFolder("o/r"), {"branch", "fix/one"});
  push("o/r", below("skills", skillsNamed({"a", "b"})));
  git(remoteFolder("o/r"), {"branch", old});
  createFolders(root / "remotes/o/_git");
  createLink(root / "remotes/o/_git/r", remoteFolder("o/r").string());

  const Files oldA = skillsNamed({"a"}, "Old.\n");
  const Files oldBoth = skillsNamed({"a", "b"}, "Old.\n");
  const std::map<std::string, Files> cases{
      {"o/r@b", skillsNamed({"b"})},
      {"github:o/r/skills/a#v1", oldA},
      {"o/r#" + old, oldBoth},
      {"git@github.com:o/r.git#fix/one@a", oldA},
      {"https://github.com/o/r/tree/fix/one/skills", oldBoth},
      {"https://github.com/o/r/blob/fix/one/skills/a/SKILL.md", oldA},
      {"https://gitlab.com/o/r/-/tree/fix/one", oldBoth},
      {"https://dev.azure.com/o/_git/r?path=/skills/a&version=GTv1", oldA},
      {"file://" + remoteFolder("o/r").string() + "//skills/b", skillsNamed({"b"})}};
  for (const auto& [source, expected] : cases) {
    SCOPED_TRACE(source);
    ASSERT_THAT(add({source}), Succeeds());
    EXPECT_THAT(run({"update", "-y"}), Succeeds());
    EXPECT_EQ(installed(), expected);
    EXPECT_EQ(restored(true), expected);
    ASSERT_THAT(run({"remove", "--all"}), Succeeds());
  }
}

TEST_F(GitSourceTest, ARangeIsMetByTheTagsOfItsFolderOrPlugin) {
  const auto release = [&](const std::string& tag) {
    push("o/r",
         below("packages/aa/skills", skillsNamed({"a"}, tag)) +
             Files{{"packages/aa/.claude-plugin/plugin.json", R"({"name": "kit"})"},
                   {".claude-plugin/plugin.json", R"({"name": "all", "skills": "./packages/aa/skills"})"}});
    git(remoteFolder("o/r"), {"tag", "-am", tag, tag});
  };
  for (const char* tag :
       {"aa--v1.0.0", "aa--v1.1.0", "aa--v1.2.0-rc.1", "aa-extra--v1.8.0", "v1.9.0", "aa-v2.0.0",
        "@acme/aa@3.0.0", "packages/aa/v4.0.0", "kit--v5.0.0", "v6.0.0", "all--v7.0.0"}) {
    release(tag);
  }
  for (const auto& [source, tag] : Files{{"o/r/packages/aa#^1.0", "aa--v1.1.0"},
                                         {"o/r/packages/aa/skills/a#semver:1.0.0", "aa--v1.0.0"},
                                         {"o/r/packages/aa#^2", "aa-v2.0.0"},
                                         {"o/r/packages/aa#^3", "@acme/aa@3.0.0"},
                                         {"o/r/packages/aa#^4", "packages/aa/v4.0.0"},
                                         {"o/r/packages/aa#^5", "kit--v5.0.0"},
                                         {"o/r/packages/aa#^6", "v6.0.0"},
                                         {"o/r#^1", "v1.9.0"},
                                         {"o/r#^7", "all--v7.0.0"}}) {
    SCOPED_TRACE(source);
    ASSERT_THAT(add({source, "--layout", "loose"}), Succeeds());
    EXPECT_EQ(installed(), skillsNamed({"a"}, tag));
    ASSERT_THAT(run({"remove", "--all"}), Succeeds());
  }
  EXPECT_THAT(add({"o/r/packages/aa#^9"}), Exits(3, "its versions are packages/aa/v4.0.0, @acme/aa@3.0.0"));

  ASSERT_THAT(add({"o/r/packages/aa#^1.0", "--layout", "loose"}), Succeeds());
  release("aa--v1.3.0");
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(restored(false), skillsNamed({"a"}, "aa--v1.3.0"));
  release("aa--v5.5.0");
  ASSERT_THAT(run({"update", "-y", "--latest"}), Succeeds());
  EXPECT_EQ(installed(), skillsNamed({"a"}, "aa--v5.5.0"));
}

TEST_F(GitSourceTest, AServerThatBansFiltersSendsMore) {
  push("o/r", below("skills", skillsNamed({"a", "b"}) + Files{{"b/notes.md", "Notes."}}));
  ASSERT_THAT(add({"o/r", "-s", "a"}), Succeeds());
  git(remoteFolder("o/r"), {"config", "uploadpackfilter.allow", "false"});
  ASSERT_THAT(add({"o/r", "-s", "b"}), Succeeds()) << "the cache has the commit, but not these files";
  EXPECT_EQ(installed().at("b/notes.md"), "Notes.");
  EXPECT_EQ(restored(false), installed());

  push("o/r", below("skills", skillsNamed({"a", "b"}, "Second.\n")));
  push("o/r", below("skills", skillsNamed({"a", "b"}, "Third.\n")));
  const Outcome update = run({"update", "-y"});
  EXPECT_THAT(update, Succeeds());
  EXPECT_THAT(update.out + update.err, testing::Not(testing::HasSubstr("not checked")));
  EXPECT_EQ(installed(), skillsNamed({"a", "b"}, "Third.\n"));
}

TEST_F(GitSourceTest, ACacheFromBeforeABanOfFiltersDoesNotHideFiles) {
  const Files files = skillsNamed({"a", "b"}) + Files{{"b/notes.md", "Notes."}};
  push("o/r", below("skills", files));
  ASSERT_THAT(add({"o/r", "-s", "a"}), Succeeds());
  git(remoteFolder("o/r"), {"config", "uploadpackfilter.blob:none.allow", "false"});
  push("o/r", below("skills", files) + Files{{"README.md", "New."}});
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  ASSERT_THAT(add({"o/r", "-s", "b", "--offline"}), Succeeds());
  EXPECT_EQ(installed(), files);
}

TEST_F(GitSourceTest, WhatIsNotThereIsNamedWithTheNearestThing) {
  const std::string commit = push("o/r", below("skills", skillsNamed({"alpha"})));
  newRepository("remotes/o/empty.git");
  writeFiles(project, {{"tools/pdf/SKILL.md", skillText("pdf")}});
  EXPECT_THAT(add({"o/r#mian"}), Exits(3, "did you mean `main`"));
  EXPECT_THAT(add({"o/r#" + commit.substr(0, 7)}), Exits(3, "all 40 digits"));
  EXPECT_THAT(add({"o/r#" + std::string(40, 'a')}), Exits(3, "has no commit"));
  EXPECT_THAT(add({"o/r/skills/alpah"}), Exits(3, "did you mean `alpha`"));
  EXPECT_THAT(add({"o/empty"}), Exits(3, "is empty"));
  EXPECT_THAT(add({"o/absent"}), Exits(1, "git ls-remote"));
  EXPECT_THAT(add({"tools/pdf"}), Exits(1, "write ./tools/pdf"));
  EXPECT_THAT(add({"o/other", "--offline"}), Exits(1, "without --offline"));
  EXPECT_EQ(installed(), Files());
}

TEST_F(GitSourceTest, AnUnreachableSourceIsUnknownAndNeverUpToDate) {
  for (const std::string name : {"up", "down"}) {
    push("o/" + name, skillsNamed({name}));
  }
  ASSERT_THAT(add({"o/up", "o/down"}), Succeeds());
  removeTree(remoteFolder("o/down"));
  const Outcome outcome = run({"outdated", "--json"});
  EXPECT_THAT(outcome, Exits(1));
  std::vector<std::string> statuses;
  for (const Json& row : outcome.json()) {
    statuses.push_back(row["status"]);
  }
  EXPECT_THAT(statuses, testing::UnorderedElementsAre("current", "unknown"));
  EXPECT_THAT(run({"update", "-y"}), Exits(1, "o/down"));
  EXPECT_EQ(installed(), skillsNamed({"up", "down"}));
}

/// SKILLS_TEST_REPOSITORY_MB raises the size.
TEST_F(GitSourceTest, OneSkillOfALargeRepositoryCostsLittleAndIsThenThereOffline) {
  const auto megabytes =
      parseUnsigned(Environment::ofThisProcess().get("SKILLS_TEST_REPOSITORY_MB").value_or("")).value_or(4);
  Files files = below("skills", skillsNamed({"small", "large"}));
  for (std::uint64_t index = 0; index < megabytes * 10; ++index) {
    files[(index % 2 == 0 ? "assets/" : "skills/large/") + std::to_string(index)] =
        fromHex(randomHex(100'000)).value_or("");
  }
  push("o/r", files);
  ASSERT_THAT(add({"o/r", "-s", "small"}), Succeeds());
  RecordProperty("fetchedBytes", std::to_string(fetchedBytes()));
  EXPECT_LT(fetchedBytes(), megabytes * 1'000'000 / 50);

  ASSERT_THAT(run({"remove", "small", "-y"}), Succeeds());
  removeTree(remoteFolder("o/r"));
  EXPECT_THAT(add({"o/r", "-s", "small", "--offline"}), Succeeds());
  EXPECT_THAT(add({"o/r", "-s", "large", "--offline"}), Exits(1, "without --offline"));
  EXPECT_EQ(installed(), skillsNamed({"small"}));
}

TEST_F(GitSourceTest, RequestsDoNotGrowWithTheNumberOfSkills) {
  Files files{{"assets/video", fromHex(randomHex(500'000)).value_or("")}};
  for (int index = 0; index < 30; ++index) {
    const std::string name = "skill-" + std::to_string(index);
    files = files + below("skills", skillsNamed({name}) + Files{{name + "/notes.md", name}});
  }
  push("o/r", files);
  environment.variables["GIT_TRACE"] = (root / "trace").string();
  const auto requests = [&] {
    const std::string trace = readFile(root / "trace");
    removeTree(root / "trace");
    return std::ranges::count_if(splitLines(trace), [](std::string_view line) {
      return line.find("built-in: git upload-pack") != std::string_view::npos;
    });
  };
  ASSERT_THAT(add({"o/r"}), Succeeds());
  EXPECT_EQ(requests(), 2);
  EXPECT_LT(fetchedBytes(), 100'000U);
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(requests(), 1);
}

TEST_F(GitSourceTest, CredentialsInTheUrlAreNeitherShownNorStored) {
  push("o/r", skillsNamed({"a"}));
  git(root, {"config", "--global", "url.file://" + (root / "remotes").string() + "/o/.insteadOf",
             "https://me:hunter2@git.test/"});
  const Outcome outcome = add({"https://me:hunter2@git.test/r.git"});
  ASSERT_THAT(outcome, Succeeds());
  const Outcome failure = add({"https://me:hunter2@git.test/absent.git"});
  EXPECT_THAT(outcome.out + outcome.err + failure.err, testing::Not(testing::HasSubstr("hunter2")));
  EXPECT_EQ(execute(root, {"grep", "-rl", "hunter2", home.string(), project.string()}).out, "");
}

}  // namespace
}  // namespace skills::test
