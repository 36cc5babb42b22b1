#include "mock-registry/server.hpp"
#include "support/digest.hpp"
#include "support/json/json.hpp"
#include "tests/end-to-end/sources/remotes.hpp"

namespace skills::test {
namespace {

class DownloadTest : public RemotesTest {
 protected:
  /// An entry of a version 0.2 index, whose file this puts on the site.
  Json artifact(const std::string& name, const std::string& type, const std::string& bytes) const {
    writeFiles(site, {{"files/" + name, bytes}});
    return {{"name", name},
            {"type", type},
            {"description", "D"},
            {"url", "/files/" + name},
            {"digest", Digest::of(bytes).text()}};
  }

  void publishIndex(const std::vector<Json>& entries) const {
    writeFiles(site, {{".well-known/agent-skills/index.json",
                       prettyJson({{"$schema", "https://schemas.agentskills.io/discovery/0.2.0/schema.json"},
                                   {"skills", entries}})}});
  }

  const Files tool = skillsNamed({"tool"}) + Files{{"tool/run.sh*", "#!/bin/sh\n"}};
  const Path site = folderWith("site", {{"index.html", "<html>"}});
  mock::Server server{site};
};

TEST_F(DownloadTest, ArchivesKeepBytesAndModesFromDiskAndFromTheWeb) {
  for (const std::string name : {"tool.zip", "tool.tar.gz", "tool.tar"}) {
    const std::string bytes = archiveOf(name, tool);
    writeFiles(site, {{name, bytes}, {"no-ending", bytes}});
    for (const std::string& source : {(root / name).string(), (site / "no-ending").string(),
                                      server.url() + "/" + name, server.url() + "/no-ending"}) {
      SCOPED_TRACE(source);
      ASSERT_THAT(add({source}), Succeeds());
      EXPECT_EQ(installed(), tool);
      ASSERT_THAT(run({"remove", "tool", "-y"}), Succeeds());
    }
  }
}

TEST_F(DownloadTest, AFileIsPinnedByItsDigest) {
  for (const std::string& source : {server.url() + "/a/SKILL.md", (site / "a/SKILL.md").string()}) {
    SCOPED_TRACE(source);
    writeFiles(site, skillsNamed({"a"}));
    ASSERT_THAT(add({source}), Succeeds());
    EXPECT_EQ(restored(false), skillsNamed({"a"}));
    EXPECT_EQ(restored(true), skillsNamed({"a"}));

    writeFiles(site, skillsNamed({"a"}, "New.\n"));
    EXPECT_EQ(restored(false, 4), Files());
    ASSERT_THAT(run({"update", "-y"}), Succeeds());
    EXPECT_EQ(installed(), skillsNamed({"a"}, "New.\n"));
    ASSERT_THAT(run({"remove", "a", "-y"}), Succeeds());
  }
}

TEST_F(DownloadTest, AFolderIsUpdatedAndRestored) {
  writeFiles(root / "folder", tool);
  ASSERT_THAT(add({"../folder"}), Succeeds());
  EXPECT_EQ(restored(false), tool);
  writeFiles(root / "folder", skillsNamed({"more"}));
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), tool + skillsNamed({"more"}));
  EXPECT_THAT(add({"../fodler"}), Exits(3, "did you mean `folder`"));
}

TEST_F(DownloadTest, TheFirstIndexVersionKeepsBinaryFilesAndSeesSideFilesChange) {
  Files files = skillsNamed({"a", "b"}) + Files{{"a/img/a b#1.png", std::string("\x89PNG\0\xff\r\n", 8)}};
  const Path folder = site / "docs/.well-known/skills";
  writeFiles(folder, files + Files{{"index.json", R"({"skills": [
      {"name": "a", "description": "A", "files": ["SKILL.md", "img/a b#1.png"]},
      {"name": "bad", "description": "B", "files": ["SKILL.md", "../x"]},
      {"name": "b", "description": "B", "files": ["SKILL.md"]}]})"}});
  ASSERT_THAT(add({server.url() + "/docs/"}), Succeeds("must be a path inside the skill"));
  EXPECT_EQ(installed(), files);
  EXPECT_EQ(restored(false), files);
  EXPECT_EQ(restored(true), files);

  files["a/img/a b#1.png"] = "other";
  writeFiles(folder, files);
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), files);

  // A file that fails to arrive never reads as one that was dropped.
  removeTree(folder / "a/img");
  run({"update", "-y"});
  EXPECT_EQ(installed(), files);
}

TEST_F(DownloadTest, TheSecondIndexVersionFetchesAndChecksOnlyWhatIsChosen) {
  const Json packed = artifact(
      "tool", "archive", archiveOf("t.zip", {{"SKILL.md", skillText("tool")}, {"run.sh*", "#!/bin/sh\n"}}));
  publishIndex({packed, artifact("lone", "skill-md", skillText("lone"))});
  writeFiles(site, {{"files/lone", skillText("lone", "Tampered.\n")}});

  ASSERT_THAT(add({server.url(), "-s", "tool"}), Succeeds("pinned to a digest"));
  EXPECT_EQ(server.requests().size(), 2U);
  EXPECT_THAT(add({server.url(), "-s", "lone"}), Exits(4, "does not match the digest"));
  EXPECT_EQ(installed(), tool);

  // The index has moved on, but the chosen skill has not.
  publishIndex({packed, artifact("lone", "skill-md", skillText("lone", "New.\n"))});
  EXPECT_EQ(restored(false), tool);
  ASSERT_THAT(run({"remove", "tool", "-y"}), Succeeds());
  server.addFault({.status = 500});
  EXPECT_THAT(add({server.url(), "-s", "tool", "--offline"}), Succeeds());

  server.clearFaults();
  publishIndex({artifact("tool", "skill-md", skillText("tool", "New.\n"))});
  EXPECT_EQ(restored(false, 4), Files());
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), skillsNamed({"tool"}, "New.\n"));
}

TEST_F(DownloadTest, CredentialsGoToTheSourcesOwnHostAlone) {
  mock::Server other(site);
  Json entry = artifact("a", "skill-md", skillText("a"));
  entry["url"] = other.url() + "/files/a";
  publishIndex({entry});
  ASSERT_THAT(add({"http://me:hunter2@" + server.url().substr(7)}), Succeeds());
  EXPECT_TRUE(server.requests().at(0).headers.contains("authorization"));
  EXPECT_FALSE(other.requests().at(0).headers.contains("authorization"));
  EXPECT_EQ(execute(root, {"grep", "-rl", "hunter2", home.string(), project.string()}).out, "");
}

TEST_F(DownloadTest, APasswordIsDecodedOnce) {
  publishIndex({artifact("a", "skill-md", skillText("a"))});
  ASSERT_THAT(add({"http://me:p%2541@" + server.url().substr(7)}), Succeeds());
  EXPECT_EQ(server.requests().at(0).headers.at("authorization"), "Basic bWU6cCU0MQ==");  // me:p%41
}

TEST_F(DownloadTest, WhatIsNoSkillSaysWhy) {
  writeFiles(site, {{"next/.well-known/agent-skills/index.json", R"({"$schema": "0.3", "skills": []})"},
                    {"cut/.well-known/skills/index.json", R"({"skills": [)"},
                    {"README.md", "# Hello"}});
  EXPECT_THAT(add({server.url() + "/index.html"}), Exits(3, "end it with .git"));
  EXPECT_THAT(add({server.url() + "/absent.zip"}), Exits(3, "no archive"));
  EXPECT_THAT(add({server.url() + "/next"}), Exits(3, "other than 0.1 and 0.2"));
  EXPECT_THAT(add({server.url() + "/cut"}), Exits(3, "index.json"));
  EXPECT_THAT(add({(site / "README.md").string()}), Exits(3, "frontmatter"));
  EXPECT_THAT(add({mock::unreachableUrl()}), Exits(1));
  EXPECT_THAT(add({"notion"}), Exits(2, "not supported"));
}

}  // namespace
}  // namespace skills::test
