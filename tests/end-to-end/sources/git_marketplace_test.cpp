#include "mock-registry/server.hpp"
#include "support/digest.hpp"
#include "support/json/json.hpp"
#include "tests/end-to-end/sources/remotes.hpp"

namespace skills::test {
namespace {

class GitMarketplaceTest : public RemotesTest {
 protected:
  static Files manifestOf(const std::string& entries, const std::string& more = "") {
    return {{".claude-plugin/marketplace.json",
             R"({"name": "shop", )" + more + R"("plugins": [)" + entries + "]}"}};
  }

  /// One plugin, `pdf`, with these skills.
  static Files shopWith(const Files& skills) {
    return manifestOf(R"({"name": "pdf", "source": "./pdf", "description": "Forms", "category": "office"})") +
           below("pdf/skills", skills);
  }
};

TEST_F(GitMarketplaceTest, ItsPluginsAreSearchedShownAddedRestoredAndUpdated) {
  push("o/shop", shopWith(skillsNamed({"fill"})));
  ASSERT_THAT(run({"marketplace", "add", "o/shop"}), Succeeds("pinned to a commit, 1 plugin"));
  const Json hit = run({"search", "fill", "--json"}).json().at(0);
  EXPECT_EQ(hit["name"], "pdf");
  EXPECT_EQ(hit["marketplace"], "shop");
  EXPECT_EQ(hit["skills"], Json::array({"fill"}));
  EXPECT_THAT(run({"info", "pdf"}), Succeeds("pinned to a commit"));
  ASSERT_THAT(add({"pdf"}), Succeeds("pinned to a commit"));

  push("o/shop", shopWith(skillsNamed({"fill", "sign"}, "New.\n")));
  EXPECT_EQ(restored(false), skillsNamed({"fill"}));
  EXPECT_EQ(restored(true), skillsNamed({"fill"}));
  EXPECT_THAT(run({"search", "sign"}), Succeeds("pdf@shop"));
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), skillsNamed({"fill", "sign"}, "New.\n"));
}

TEST_F(GitMarketplaceTest, ALocalOneIsReadAsItIsNow) {
  writeFiles(project / "shop", shopWith(skillsNamed({"fill"})));
  ASSERT_THAT(run({"marketplace", "add", "./shop"}), Succeeds("local"));
  ASSERT_THAT(add({"pdf@shop"}), Succeeds());
  EXPECT_THAT(readFile(project / "skills.lock") + readFile(project / "skills.json"),
              testing::Not(testing::HasSubstr(root.string())));
  writeFiles(project / "shop", shopWith(skillsNamed({"sign"})));
  EXPECT_THAT(run({"search", "sign"}), Succeeds("pdf@shop"));
  ASSERT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), skillsNamed({"fill", "sign"}));
}

TEST_F(GitMarketplaceTest, EveryShapeOfEntryInstallsAndRestores) {
  const std::string pinned = push("o/far", below("skills", skillsNamed({"by-sha"})));
  push("o/far", below("skills", skillsNamed({"by-ref"})) + below("deep/skills", skillsNamed({"by-path"})));
  git(remoteFolder("o/far"), {"tag", "v2"});
  push("o/far", skillsNamed({"listed", "unlisted"}));
  const std::string zip = archiveOf("a.zip", below("top/skills", skillsNamed({"zipped"})));
  mock::Server server(folderWith(
      "site",
      {{"a.zip", zip}, {"p.tgz", archiveOf("p.tgz", below("package/skills", skillsNamed({"packed"})))}}));
  server.setReply("/@o/p", {.body = R"({"versions": {"2.0.0": {}, "1.1.0": {"dist": {"tarball": ")" +
                                    server.url() + R"(/p.tgz"}}, "1.0.0": {}}})"});

  const std::map<std::string, Json> shapes{
      {"by-sha",
       {{"source", "url"}, {"url", "https://github.com/o/far.git"}, {"ref", "main"}, {"sha", pinned}}},
      {"by-ref", {{"source", "github"}, {"repo", "o/far"}, {"ref", "v2"}}},
      {"by-path", {{"source", "git-subdir"}, {"url", "o/far"}, {"path", "deep"}, {"ref", "v2"}}},
      {"zipped",
       {{"source", "archive"}, {"url", server.url() + "/a.zip"}, {"sha256", Digest::of(zip).hex()}}},
      {"packed", {{"source", "npm"}, {"package", "@o/p"}, {"version", "^1"}, {"registry", server.url()}}},
      {"codex", {{"source", "local"}, {"path", "./codex"}}}};
  std::string entries = R"({"name": "cut", "source": "./", "strict": false, "skills": ["./skills/cut"]},
      {"name": "listed", "source": {"source": "github", "repo": "o/far"}, "skills": ["./listed"]})";
  std::vector<std::string> names{"cut", "listed"};
  for (const auto& [name, source] : shapes) {
    entries += "," + compactJson({{"name", name}, {"source", source}});
    names.push_back(name);
  }
  push("o/shop", manifestOf(entries) + below("skills", skillsNamed({"cut", "uncut"})) +
                     below("codex/skills", skillsNamed({"codex"})));

  ASSERT_THAT(run({"marketplace", "add", "o/shop"}), Succeeds("8 plugins"));
  ASSERT_THAT(add(names), Succeeds());
  EXPECT_EQ(installed(), skillsNamed(names));
  EXPECT_THAT(run({"update", "-y"}), Succeeds());
  EXPECT_EQ(installed(), skillsNamed(names));
  EXPECT_EQ(restored(true), skillsNamed(names));
  EXPECT_EQ(restored(false), skillsNamed(names));
}

TEST_F(GitMarketplaceTest, ABadEntryIsListedAndRefusedAlone) {
  mock::Server server(folderWith("site", {{"a.zip", archiveOf("a.zip", skillsNamed({"a"}))}}));
  const Json command{{"source", "command"}, {"command", "touch " + (root / "ran").string()}};
  const Json archive{
      {"source", "archive"}, {"url", server.url() + "/a.zip"}, {"sha256", std::string(64, '0')}};
  push("o/shop", manifestOf(R"({"name": "good", "source": "./good"}, {"name": "gone", "source": "./gone"},
      {"name": "escapes", "source": "../x"}, {"name": "helper", "source": {"source": "url", "url": "ext::sh -c x"}},
      {"name": "runs", "source": )" +
                                compactJson(command) + R"(}, {"name": "altered", "source": )" +
                                compactJson(archive) + "}",
                            R"("renames": {"older": "good", "retired": null}, )") +
                     below("good/skills", skillsNamed({"good"})));
  ASSERT_THAT(run({"marketplace", "add", "o/shop"}), Succeeds("6 plugins"));
  EXPECT_THAT(add({"runs"}), Exits(3, "command"));
  EXPECT_THAT(add({"escapes"}), Exits(3, "cannot be installed"));
  EXPECT_THAT(add({"helper"}), Exits(3, "cannot be installed"));
  EXPECT_THAT(add({"gone"}), Exits(3, "gone"));
  EXPECT_THAT(add({"altered"}), Exits(4, "digest"));
  EXPECT_THAT(add({"older"}), Exits(3, "skills add good@shop"));
  EXPECT_THAT(add({"retired"}), Exits(3, "was removed"));
  EXPECT_THAT(add({"good"}), Succeeds());
  EXPECT_FALSE(statusOf(root / "ran").exists());
}

TEST_F(GitMarketplaceTest, AFailedRefreshLeavesTheOldCopyServing) {
  push("o/shop", shopWith(skillsNamed({"fill"})));
  ASSERT_THAT(run({"marketplace", "add", "o/shop"}), Succeeds());
  const auto expectOldCopy = [&](const std::string& cause) {
    EXPECT_THAT(run({"marketplace", "update"}), Exits(1, cause));
    EXPECT_THAT(run({"search", "fill"}), testing::AllOf(Succeeds("pdf@shop"), Succeeds("its copy is")));
    ASSERT_THAT(add({"pdf"}), Succeeds("using that copy"));
    EXPECT_EQ(installed(), skillsNamed({"fill"}));
    EXPECT_THAT(run({"outdated"}), Exits(1, "unknown"));
    ASSERT_THAT(run({"remove", "pdf", "-y"}), Succeeds());
  };

  push("o/shop", {{".claude-plugin/marketplace.json", "{\"plugins\": ["}});
  expectOldCopy("marketplace.json");

  // The commit and its trees arrive, and then the server cannot send a file.
  push("o/shop", shopWith(skillsNamed({"sign"})));
  const std::string blob = git(remoteFolder("o/shop"), {"rev-parse", "HEAD:pdf/skills/sign/SKILL.md"});
  removeTree(remoteFolder("o/shop") / ".git/objects" / blob.substr(0, 2) / blob.substr(2));
  expectOldCopy("cannot fetch");

  removeTree(remoteFolder("o/shop"));
  expectOldCopy("cannot fetch");
}

TEST_F(GitMarketplaceTest, SearchAsksEachOnceAndReadsNoFileIfNothingIsNew) {
  for (const std::string name : {"one", "two"}) {
    push("o/" + name, shopWith(skillsNamed({"fill"})));
    ASSERT_THAT(run({"marketplace", "add", "o/" + name, "--name", name}), Succeeds());
  }
  environment.variables["GIT_TRACE"] = (root / "trace").string();
  EXPECT_EQ(run({"search", "fill", "--json"}).json().size(), 2U);
  EXPECT_EQ(execute(root, {"grep", "-c", "built-in: git upload-pack", "trace"}).out, "2\n");
  EXPECT_THAT(readFile(root / "trace"), testing::Not(testing::HasSubstr("ls-tree")));
  EXPECT_THAT(add({"pdf"}), Exits(3, "pdf@one, pdf@two"));
}

TEST_F(GitMarketplaceTest, ThePluginsOfOneRepositoryShareTheirFetches) {
  const auto publish = [&](const std::string& text) {
    Files files = manifestOf(R"({"name": "a", "source": "./a"}, {"name": "b", "source": "./b"},
                                {"name": "c", "source": "./c"})");
    for (const std::string name : {"a", "b", "c"}) {
      files = files + below(name + "/skills", skillsNamed({"of-" + name}, text));
      files[name + "/skills/of-" + name + "/notes.txt"] = name + text;
      files[name + "/commands/" + name + ".md"] = "Run " + name + text;
    }
    push("o/shop", files);
  };
  environment.variables["GIT_TRACE"] = (root / "trace").string();
  const auto fileFetchesOf = [&](const std::vector<std::string>& command) {
    removeTree(root / "trace");
    EXPECT_THAT(run(command), Succeeds());
    return execute(root, {"grep", "-c", "built-in: git fetch .*--stdin", "trace"}).out;
  };
  publish("One.\n");
  EXPECT_EQ(fileFetchesOf({"add", "o/shop", "--plugin", "a", "b", "c", "-a", "claude-code", "-y"}), "1\n");
  publish("Two.\n");
  EXPECT_EQ(fileFetchesOf({"update", "-y"}), "1\n");
  for (const Path& folder : {environment.cacheFolder(), environment.stateFolder(), project / ".claude"}) {
    removeTree(folder);
  }
  EXPECT_EQ(fileFetchesOf({"install", "--frozen"}), "1\n");
  EXPECT_EQ(readFile(project / ".claude/commands/c.md"), "Run cTwo.\n");
}

TEST_F(GitMarketplaceTest, ADamagedOrDeletedCacheRebuildsItself) {
  push("o/shop", shopWith(skillsNamed({"fill"})));
  ASSERT_THAT(run({"marketplace", "add", "o/shop"}), Succeeds());
  for (const char* part : {"marketplaces", "git"}) {
    for (const auto& [path, content] : readFiles(environment.cacheFolder() / part)) {
      if (!path.ends_with('/')) {
        replaceFile(environment.cacheFolder() / part / path, std::string(content.size(), 'x'));
      }
    }
    EXPECT_THAT(run({"search", "fill"}), Succeeds("pdf@shop"));
    EXPECT_THAT(run({"info", "pdf"}), Succeeds("SKILL.md"));
    removeTree(environment.cacheFolder() / part);
    EXPECT_THAT(run({"info", "pdf"}), Succeeds("SKILL.md"));
    EXPECT_THAT(run({"search", "fill"}), Succeeds("pdf@shop"));
  }
}

TEST_F(GitMarketplaceTest, ARepositoryWithNothingToOfferIsRefused) {
  push("o/r", {{"README.md", "Hello.\n"}});
  EXPECT_THAT(run({"marketplace", "add", "o/r"}), Exits(3, "no skills"));
  EXPECT_EQ(run({"marketplace", "list", "--json"}).json().size(), 1U);
}

}  // namespace
}  // namespace skills::test
