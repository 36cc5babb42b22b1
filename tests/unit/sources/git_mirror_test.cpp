#include "cache/git_mirror.hpp"

#include <thread>

#include "cache/git_tree.hpp"
#include "mock-registry/server.hpp"
#include "support/text/text.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

class GitMirrorTest : public SandboxTest {
 protected:
  GitMirrorTest() {
    git(remote, {"config", "uploadpack.allowFilter", "true"});
    environment.variables["SKILLS_CLONE_TIMEOUT_MS"] = "60000";
  }

  std::string commit(const Files& files) {
    folderWith("remote", files);
    git(remote, {"add", "-A"});
    git(remote, {"commit", "-qm", "Change"});
    return git(remote, {"rev-parse", "HEAD"});
  }

  std::shared_ptr<GitMirror> mirror(bool offline = false) {
    return std::make_shared<GitMirror>(folder, GitRemote{url, credentials, offline}, environment);
  }

  std::string read(const std::string& commitId, const std::string& path, bool offline = false) {
    Spool ownSpool(root / "spool");
    return GitTree(mirror(offline), commitId, ownSpool).read(RelativePath::require(path)).content.bytes();
  }

  void configure(const std::string& key, const std::string& value) {
    git(root, {"config", "--file", (root / "gitconfig").string(), key, value});
    environment.variables["GIT_CONFIG_GLOBAL"] = (root / "gitconfig").string();
  }

  const Path remote = newRepository("remote");
  const Path folder = root / "mirror";
  std::string url = "file://" + remote.string();
  std::string credentials;
  Spool spool{root / "spool"};
};

TEST_F(GitMirrorTest, ShowsFilesModesAndLinksInByteOrder) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  const std::string binary("\0\n\xff", 3);
  const std::string id = commit(
      {{"a/run.sh*", "#!"}, {"a.b", binary}, {"a-link", "-> a/run.sh"}, {"empty", ""}, {"bad\\name/x", "x"}});
  GitTree tree(mirror(), id, spool);
  std::vector<std::string> names;
  for (const SourceEntry& entry : tree.list({})) {
    names.push_back(entry.name);
  }
  EXPECT_THAT(names, ElementsAre("a", "a-link", "a.b", "empty"));
  EXPECT_THAT(tree.unlisted({}), ElementsAre("bad\\name"));
  EXPECT_TRUE(tree.read(RelativePath::require("a/run.sh")).executable);
  EXPECT_EQ(tree.read(RelativePath::require("a.b")).content.bytes(), binary);
  EXPECT_EQ(tree.read(RelativePath::require("empty")).content.size(), 0U);
  EXPECT_EQ(tree.linkTarget(RelativePath::require("a-link")), "a/run.sh");
}

TEST_F(GitMirrorTest, FetchesOnlyTheFilesThatAreRead) {
  const std::string id = commit({{"a", "one"}, {"b", "two"}});
  EXPECT_EQ(read(id, "a"), "one");
  EXPECT_EQ(read(id, "a", true), "one");
  EXPECT_THAT([&] { read(id, "b", true); }, ThrowsMessage<Error>(HasSubstr("the cache lacks")));
  // An unchanged file that was never fetched must still arrive through a later commit.
  EXPECT_EQ(read(commit({{"a", "three"}, {"b", "two"}}), "b"), "two");
}

TEST_F(GitMirrorTest, ResolvesBranchesBeforeTagsAndPeelsTags) {
  const std::string first = commit({{"a", "1"}});
  git(remote, {"tag", "-am", "Release", "v1"});
  git(remote, {"tag", "both"});
  const std::string second = commit({{"a", "2"}});
  git(remote, {"branch", "both"});
  const auto shared = mirror();
  EXPECT_EQ(shared->resolve("v1"), first);
  EXPECT_EQ(mirror()->resolve("refs/tags/v1"), first);
  EXPECT_EQ(shared->resolve("both"), second);
  EXPECT_EQ(shared->resolve(""), second);
  EXPECT_EQ(shared->resolve("nothing"), std::nullopt);
  EXPECT_EQ(shared->require(first).id, first);
}

TEST_F(GitMirrorTest, ABranchNamedLikeACommitIsNotThatCommit) {
  const std::string pinned = commit({{"a", "pinned"}});
  commit({{"a", "other"}});
  const std::string absent(40, 'a');
  git(remote, {"branch", pinned});
  git(remote, {"branch", absent});
  EXPECT_EQ(read(pinned, "a"), "pinned");
  EXPECT_THAT([&] { read(absent, "a"); }, ThrowsMessage<Error>(HasSubstr("has no commit")));
}

TEST_F(GitMirrorTest, CopesWithServersThatLackFeatures) {
  const std::string old = commit({{"a", "old"}});
  const std::string tip = commit({{"a", "new"}});
  for (const char* protocol : {"2", "0"}) {
    for (const char* filter : {"true", "false"}) {
      SCOPED_TRACE(std::string("protocol ") + protocol + ", filter " + filter);
      configure("protocol.version", protocol);
      git(remote, {"config", "uploadpack.allowFilter", filter});
      removeTree(folder);
      EXPECT_EQ(mirror()->fetchDefaultBranch().id, tip);
      EXPECT_EQ(read(tip, "a"), "new");
      removeTree(folder);
      EXPECT_EQ(read(old, "a"), "old");
    }
  }
}

TEST_F(GitMirrorTest, UsesCredentialsOnADumbServerAndNeverKeepsThem) {
  const std::string id = commit({{"a", "one"}});
  git(remote, {"update-server-info"});
  configure("credential.helper", "store");
  mock::Server server(remote);
  server.addFault({.times = 1, .status = 401, .headers = {{"WWW-Authenticate", "Basic realm=\"git\""}}});
  url = server.url() + "/.git";
  credentials = "me:s@cret";
  EXPECT_EQ(mirror()->fetchDefaultBranch().id, id);
  EXPECT_EQ(server.requests().at(1).headers["authorization"], "Basic bWU6c0BjcmV0");
  EXPECT_EQ(read(id, "a"), "one");
  for (const Path& place : {folder, home}) {
    for (const Path& file : filesBelow(place)) {
      EXPECT_EQ(readFile(file).find("cret"), std::string::npos) << file;
    }
  }

  url = mock::unreachableUrl() + "/r.git";
  EXPECT_THAT([&] { mirror()->resolve(""); },
              ThrowsMessage<Error>(testing::AllOf(HasSubstr("cannot fetch"), Not(HasSubstr("cret")))));
}

TEST_F(GitMirrorTest, FailsInPlaceOfAskingForAPassword) {
  mock::Server server(root);
  server.addFault({.status = 401, .headers = {{"WWW-Authenticate", "Basic realm=\"git\""}}});
  url = server.url() + "/r.git";
  EXPECT_THAT([&] { mirror()->resolve(""); }, ThrowsMessage<Error>(HasSubstr("needs credentials")));
}

TEST_F(GitMirrorTest, TriesSshWhenGithubDeniesHttps) {
  const std::string id = commit({{"a", "one"}});
  mock::Server server(root);
  server.addFault({.status = 401, .headers = {{"WWW-Authenticate", "Basic realm=\"git\""}}});
  configure("url." + server.url() + "/.insteadOf", "https://github.com/");
  configure("url." + url + ".insteadOf", "git@github.com:o/r.git");
  url = "https://github.com/o/r.git";
  EXPECT_EQ(read(id, "a"), "one");
}

TEST_F(GitMirrorTest, SshAsksNothingAboutAGuessedAddress) {
  SKIP_ON_WINDOWS("its ssh is a shell script");
  const Path log = root / "ssh.log";
  const Path programs =
      folderWith("programs", {{"ssh*", "#!/bin/sh\necho \"$SSH_ASKPASS_REQUIRE $SSH_ASKPASS $*\" >" +
                                           shellQuote(log.string()) + "\nexit 255\n"}});
  environment.variables["PATH"].insert(0, programs.string() + ":");
  environment.variables["GIT_ALLOW_PROTOCOL"] = "http:ssh";
  mock::Server server(root);
  server.addFault({.status = 401, .headers = {{"WWW-Authenticate", "Basic realm=\"git\""}}});
  configure("url." + server.url() + "/.insteadOf", "https://github.com/");
  configure("url.git@host.invalid:.insteadOf", "git@github.com:");
  url = "https://github.com/o/r.git";
  const auto callOfSsh = [&] {
    EXPECT_THAT([&] { mirror()->resolve(""); }, ThrowsMessage<Error>(HasSubstr("needs credentials")));
    return readFile(log);
  };
  EXPECT_THAT(callOfSsh(), HasSubstr("force false -o BatchMode=yes"));
  configure("core.sshCommand", "ssh -i key");
  EXPECT_THAT(callOfSsh(), HasSubstr("force false -i key"));
}

TEST_F(GitMirrorTest, RunsNoHookAndIgnoresTheCallersRepository) {
  const std::string id = commit({{"a", "one"}});
  const Path mark = root / "ran";
  writeFiles(root / "hooks",
             {{"reference-transaction*", "#!/bin/sh\ntouch " + shellQuote(mark.string()) + "\n"}});
  configure("core.hooksPath", (root / "hooks").string());
  const Files before = readFiles(project / ".git");
  environment.variables["GIT_DIR"] = (project / ".git").string();
  environment.variables["GIT_OBJECT_DIRECTORY"] = (project / ".git/objects").string();
  EXPECT_EQ(read(id, "a"), "one");
  EXPECT_FALSE(statusOf(mark).exists());
  EXPECT_EQ(readFiles(project / ".git"), before);
}

TEST_F(GitMirrorTest, RecoversFromDamageAndFromAKilledFetch) {
  const std::string id = commit({{"a", "one"}});
  const Path packs = folder / "repository/objects/pack";
  for (const std::string damage : {"garbled.pack", "cut.pack", "cut.idx", "gone.pack"}) {
    SCOPED_TRACE(damage);
    EXPECT_EQ(read(id, "a"), "one");
    for (const FolderEntry& entry : listFolder(packs)) {
      if (Path(entry.name).extension() == Path(damage).extension()) {
        std::string bytes = readFile(packs / entry.name);
        replaceFile(packs / entry.name, damage.starts_with("cut") ? "" : bytes.replace(16, 6, "damage"));
        if (damage.starts_with("gone")) {
          removeTree(packs / entry.name);
        }
      }
    }
    EXPECT_EQ(read(id, "a"), "one");
  }
  writeFiles(folder / "repository",
             {{"shallow.lock", ""}, {"refs/mirror/tip.lock", ""}, {"objects/pack/tmp_pack_x", ""}});
  EXPECT_EQ(read(commit({{"a", "two"}}), "a"), "two");
  EXPECT_FALSE(statusOf(packs / "tmp_pack_x").exists());
}

TEST_F(GitMirrorTest, ManyUsersShareOneColdMirror) {
  std::vector<std::string> commits(3);
  for (std::size_t index = 0; index < commits.size(); ++index) {
    commits[index] = commit({{"a", std::to_string(index)}});
  }
  std::vector<std::jthread> users(12);
  for (std::size_t user = 0; user < users.size(); ++user) {
    users[user] = std::jthread([&, index = user % commits.size()] {
      EXPECT_NO_THROW(EXPECT_EQ(read(commits[index], "a"), std::to_string(index)));
    });
  }
}

TEST(GitTokens, BelongToOneHost) {
  const Environment environment{.variables = {{"GH_HOST", "git.example.com"}}};
  EXPECT_THAT(tokenVariablesFor("https://github.com", environment),
              ::testing::ElementsAre("GH_TOKEN", "GITHUB_TOKEN"));
  EXPECT_THAT(tokenVariablesFor("https://git.example.com", environment),
              ::testing::ElementsAre("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"));
  for (const char* origin : {"http://github.com", "https://github.com.example.com", "https://gitlab.com"}) {
    EXPECT_THAT(tokenVariablesFor(origin, environment), ::testing::IsEmpty()) << origin;
  }
}

}  // namespace
}  // namespace skills::test
