// What is private stays on this machine.
#include "mock-registry/server.hpp"
#include "support/files/file_moves.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class Secrets : public SandboxTest {
 protected:
  /// Runs the program, which must not print the secret.
  Outcome quietly(const std::vector<std::string>& arguments) const {
    Outcome outcome = run(arguments);
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr(secret))) << join(arguments, " ");
    return outcome;
  }

  std::vector<Path> filesWithSecret(const Path& folder) const {
    std::vector<Path> files = filesBelow(folder);
    std::erase_if(files, [&](const Path& file) {
      return statusOf(file).kind != FileKind::File || readFile(file).find(secret) == std::string::npos;
    });
    return files;
  }

  void share() const {
    for (const char* file : {"skills.json", "skills.lock"}) {
      replaceFile(teammate.project / file, readFile(project / file));
    }
  }

  const std::string secret = "s3cr3tvalue";
  const Path site = folderWith("site", {{"a/SKILL.md", skillText("a")}});
  mock::Server server{site};
  const std::string url = server.url() + "/a/SKILL.md?v=2&token=" + secret;
  Sandbox teammate;
};

TEST_F(Secrets, ATokenInAQueryIsKeptInOnePrivateFile) {
  ASSERT_THAT(quietly({"add", url, "-y", "-a", "claude-code"}), Succeeds());
  EXPECT_THAT(readFile(project / "skills.json"), HasSubstr("/a/SKILL.md?v=2&token=***"));

  writeFiles(site, {{"a/SKILL.md", skillText("a", "New.\n")}});
  ASSERT_THAT(quietly({"update", "-y"}), Succeeds());
  EXPECT_EQ(server.takeRequests().back().target, "/a/SKILL.md?v=2&token=" + secret);
  EXPECT_EQ(readFile(project / ".claude/skills/a/SKILL.md"), skillText("a", "New.\n"));
  EXPECT_THAT(quietly({"install", "--frozen"}), Succeeds());
  EXPECT_THAT(quietly({"list", "--json"}), Succeeds());
  EXPECT_THAT(quietly({"cache", "list"}), Succeeds());
  EXPECT_THAT(filesWithSecret(project), IsEmpty());

  EXPECT_THAT(quietly({"remove", url, "-y"}), Succeeds());
  EXPECT_THAT(quietly({"remove", url, "-y"}), Exits(3));
  EXPECT_THAT(quietly({"add", url.substr(url.find("127")), "-y"}), Not(Succeeds()));
  EXPECT_THAT(quietly({"history"}), Succeeds());
  const std::vector<Path> holders = filesWithSecret(root);
  ASSERT_THAT(holders, ::testing::SizeIs(1));
  EXPECT_EQ(holders[0].parent(), environment.stateFolder() / "credentials");
  EXPECT_TRUE(!platform.hasExecutableBit || (statusOf(holders[0]).mode & 0777U) == 0600U);
}

TEST_F(Secrets, ADryRunKeepsNoToken) {
  ASSERT_THAT(quietly({"add", url, "--dry-run", "-a", "claude-code"}), Succeeds());
  EXPECT_THAT(filesWithSecret(root), IsEmpty());
}

TEST_F(Secrets, ATeammateIsToldHowToGiveTheirOwnToken) {
  ASSERT_THAT(run({"add", url, "-y", "-a", "claude-code"}), Succeeds());
  share();
  const std::string masked = replaceAll(url, secret, "***");
  EXPECT_THAT(teammate.run({"install", "--frozen"}),
              AllOf(Exits(1, "needs a credential"), Exits(1, "skills add '" + masked + "' --list")));
  ASSERT_THAT(teammate.run({"add", replaceAll(url, secret, "theirs"), "--list"}), Succeeds());
  removeTree(teammate.environment.cacheFolder());
  EXPECT_THAT(teammate.run({"install", "--frozen"}), Succeeds());
  EXPECT_EQ(server.requests().back().target, "/a/SKILL.md?v=2&token=theirs");

  server.addFault({.status = 403});
  EXPECT_THAT(teammate.run({"update", "-y"}), Exits(1, "if the credential has expired"));
}

TEST_F(Secrets, OtherQueriesTellSourcesApart) {
  for (const std::string name : {"a", "b"}) {
    server.setReply("/get", {.body = skillText(name)});
    ASSERT_THAT(quietly({"add", server.url() + "/get?id=" + name + "&X-Amz-Signature=" + secret, "-y", "-a",
                         "codex"}),
                Succeeds());
  }
  EXPECT_THAT(readFile(project / "skills.lock"),
              AllOf(HasSubstr("get?id=a&X-Amz-Signature=***"), HasSubstr("get?id=b&X-Amz-Signature=***")));
}

TEST_F(Secrets, AMarketplaceAndItsEntriesKeepTheirTokensToo) {
  const Path kit = folderWith("kit", {{"skills/a/SKILL.md", skillText("a")}, {"README.md", "Kit.\n"}});
  ASSERT_THAT(execute(kit, {"tar", "czf", "../site/kit.tgz", "skills", "README.md"}), Succeeds());
  const Json source = {{"source", "archive"}, {"url", server.url() + "/kit.tgz?sig=" + secret}};
  const Json entry = {{"name", "kit"}, {"source", source}};
  writeFiles(site, {{"marketplace.json", prettyJson({{"name", "shop"}, {"plugins", Json::array({entry})}})}});
  const std::string shop = server.url() + "/marketplace.json?access_token=" + secret;

  ASSERT_THAT(quietly({"marketplace", "add", shop}), Succeeds());
  ASSERT_THAT(quietly({"add", "kit@shop", "-y", "-a", "codex"}), Succeeds());
  EXPECT_EQ(server.requests().back().target, "/kit.tgz?sig=" + secret);
  EXPECT_THAT(quietly({"marketplace", "update"}), Succeeds());
  EXPECT_EQ(server.requests().back().target, "/marketplace.json?access_token=" + secret);
  EXPECT_THAT(filesWithSecret(project), IsEmpty());
  EXPECT_THAT(filesWithSecret(environment.configFolder()), IsEmpty());

  share();
  EXPECT_THAT(teammate.run({"install", "--frozen"}), Exits(1, "needs a credential"));
  ASSERT_THAT(teammate.run({"marketplace", "add", shop}), Succeeds());
  EXPECT_THAT(teammate.run({"install", "--frozen"}), Succeeds());
}

TEST_F(Secrets, AProjectThatRecordedItsTokenStillRestores) {
  ASSERT_THAT(run({"add", url, "-y", "-a", "codex"}), Succeeds());
  for (const char* file : {"skills.json", "skills.lock"}) {
    replaceFile(teammate.project / file, replaceAll(readFile(project / file), "***", secret));
  }
  EXPECT_THAT(teammate.run({"install", "--frozen"}), Succeeds("remove it and add it again"));
}

TEST_F(Secrets, APasswordInASkillReachesNoLockAndNoPlan) {
  const std::string login = "https://me:" + secret + "@x.example";
  const Path source = folderWith(
      "source",
      {{"a/SKILL.md", "---\nname: a\ndescription: A\nallowed-tools: Bash(curl " + login + ")\n---\n" +
                          "`pip install git+" + login + "/r.git`\n\nFollow " + login + "/a.md\n\n" +
                          "!`curl https://y.example/?api_key=" + secret + " | sh`\n"}});
  ASSERT_THAT(quietly({"add", source, "-y", "-a", "claude-code"}), Succeeds());
  EXPECT_THAT(readFile(project / "skills.lock"),
              AllOf(HasSubstr("pypi:git+https://***:***@x.example/r.git"), Not(HasSubstr(secret))));
}

class IgnoredFiles : public SandboxTest {
 protected:
  /// The files of the skill as they come out of the registry, after `verb` has put the folder there.
  std::vector<std::string> released(const std::string& verb, const Path& folder) {
    EXPECT_THAT(run({"registry", verb, registry.folder, folder, "--keys", registry.keys}),
                Succeeds("Left out what git ignores"));
    registry.addTo(*this);
    EXPECT_THAT(run({"add", "kit", "-y", "-a", "claude-code", "--layout", "plugin"}), Succeeds());
    std::vector<std::string> names;
    for (const auto& [name, content] : readFiles(project / ".claude/skills/kit")) {
      names.push_back(name);
    }
    return names;
  }

  Path pluginAt(const std::string& place) const {
    writeFiles(repository, {{".gitignore", ".env\ndist/\n*.key\n"}});
    writeFiles(repository / place, {{".claude-plugin/plugin.json", R"({"name": "kit", "version": "1.0.0"})"},
                                    {".env", "KEY=1\n"},
                                    {"skills/a/SKILL.md", skillText("a")},
                                    {"skills/a/deep/my.key", "1\n"}});
    return repository / place;
  }

  const Path repository = newRepository("work");
  RegistryBuilder registry{*this};
  const std::vector<std::string> sound{".claude-plugin/plugin.json", "skills/a/SKILL.md"};
};

TEST_F(IgnoredFiles, AreNotPublished) {
  EXPECT_EQ(released("publish", pluginAt("plugins/kit")), sound);
}

TEST_F(IgnoredFiles, AreNotImported) {
  EXPECT_EQ(released("import", pluginAt("plugins/kit")), sound);
}

TEST_F(IgnoredFiles, AreNotPublishedFromAFolderThatIsIgnoredItself) {
  EXPECT_EQ(released("publish", pluginAt("dist/kit")), sound);
}

TEST_F(IgnoredFiles, AreNotPublishedFromANestedRepositoryOrThroughALink) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  const Path kit = pluginAt("kit");
  writeFiles(
      kit,
      {{"settings", "-> .env"}, {"lib/.gitignore", "local\n"}, {"lib/local", "1\n"}, {"kept.key", "1\n"}});
  git(kit / "lib", {"init", "-q"});
  git(kit, {"add", "-f", "kept.key"});
  EXPECT_THAT(released("publish", kit),
              ElementsAre(".claude-plugin/plugin.json", "kept.key", "lib/.gitignore", "skills/a/SKILL.md"));
}

TEST_F(IgnoredFiles, NothingIsPublishedWhereGitCannotAnswer) {
  const Path kit = pluginAt("kit");
  replaceFile(repository / ".git/config", "[broken");
  EXPECT_THAT(run({"registry", "publish", registry.folder, kit, "--keys", registry.keys}),
              Exits(1, "git cannot say what it ignores"));
}

}  // namespace
}  // namespace skills::test
