// Servers as people really run them, and the credentials that they ask for.
#include <fmt/format.h>

#include "mock-registry/server.hpp"
#include "support/files/file_moves.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "tests/end-to-end/sources/remotes.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class ServersTest : public RemotesTest {
 protected:
  std::string shell(const std::string& command) const { return execute(root, {"sh", "-c", command}).out; }

  std::string base64(const std::string& text) const {
    return shell("printf %s " + shellQuote(text) + " | base64 -w0");
  }

  std::string gzipped(const std::string& bytes) const {
    replaceFile(root / "plain", bytes);
    return shell("gzip -c plain");
  }

  /// Makes the site serve "o/r.git" by git's dumb protocol.
  void serveRepository() {
    push("o/r", skillsNamed({"a"}));
    git(root, {"clone", "-q", "--bare", remoteFolder("o/r"), site / "o/r.git"});
    git(site / "o/r.git", {"update-server-info"});
    environment.variables["GIT_ALLOW_PROTOCOL"] = "file:http:https";
  }

  void addProgram(const std::string& name, const std::string& script) {
    writeFiles(root / "bin", {{name + "*", "#!/bin/sh\n" + script}});
    environment.variables["PATH"] = (root / "bin").string() + ":" + environment.variables["PATH"];
  }

  static std::string loginsSentTo(const mock::Server& host) {
    std::string logins;
    for (const mock::LoggedRequest& request : host.requests()) {
      logins += request.headers.contains("authorization") ? request.headers.at("authorization") : "";
    }
    return logins;
  }

  const Path site = folderWith("site", {{"index.html", "<html>"}});
  mock::Server server{site};
};

TEST_F(ServersTest, AMarketplaceCanBeOneFile) {
  push("o/a", below("skills", skillsNamed({"a"})));
  writeFiles(
      site,
      {{"shop.json",
        R"({"name": "shop", "plugins": [{"name": "a", "source": {"source": "github", "repo": "o/a"}}, {"name": "b", "source": "./b"}]})"}});
  for (const std::string& source : {server.url() + "/shop.json", (site / "shop.json").string()}) {
    ASSERT_THAT(run({"marketplace", "add", source}), Succeeds("2 plugins"));
    ASSERT_THAT(add({"a"}), Succeeds());
    EXPECT_EQ(restored(false), skillsNamed({"a"}));
    EXPECT_THAT(add({"b"}), Exits(3, "was added alone"));
    ASSERT_THAT(run({"remove", "a", "-y"}), Succeeds());
    ASSERT_THAT(run({"marketplace", "remove", "shop"}), Succeeds());
  }
}

TEST_F(ServersTest, AnNpmPackageComesFromItsScopesRegistryAndIsChecked) {
  mock::Server own(site, {.token = "secret"});
  replaceFile(site / "kit.tgz", archiveOf("kit.tar.gz", below("package/skills", skillsNamed({"a"}))));
  const auto publish = [&](const Json& hashes) {
    Json dist{{"tarball", own.url() + "/kit.tgz"}};
    dist.update(hashes);
    own.setReply("/@acme/kit", {.body = compactJson({{"dist-tags", {{"latest", "1.0.0"}}},
                                                     {"versions", {{"1.0.0", {{"dist", dist}}}}}})});
  };
  replaceFile(home / ".npmrc",
              fmt::format("; mine\r\n@acme:registry = {}/\r\n{}/:_authToken=${{NPM_TOKEN}}\r\n", own.url(),
                          own.url().substr(5)));
  environment.variables["NPM_TOKEN"] = "secret";
  environment.variables["NPM_CONFIG_REGISTRY"] = server.url();
  push(
      "o/shop",
      {{".claude-plugin/marketplace.json",
        R"({"name": "shop", "plugins": [{"name": "kit", "source": {"source": "npm", "package": "@acme/kit"}}]})"}});
  ASSERT_THAT(run({"marketplace", "add", "o/shop"}), Succeeds());
  for (const Json& wrong :
       {Json{{"integrity", "sha512-" + base64("other")}}, Json{{"shasum", std::string(40, '0')}}}) {
    publish(wrong);
    EXPECT_THAT(add({"kit"}), Exits(4, "does not match the integrity"));
  }
  publish(
      {{"integrity",
        "sha512-" +
            shell("sha512sum site/kit.tgz | cut -c-128 | tr a-f A-F | basenc --base16 -d | base64 -w0")}});
  ASSERT_THAT(add({"kit"}), Succeeds());
  EXPECT_EQ(restored(false), skillsNamed({"a"}));
  EXPECT_THAT(server.requests(), IsEmpty());
}

TEST_F(ServersTest, ATokenGoesToItsOwnHostAlone) {
  serveRepository();
  mock::Server host(site, {.tls = true, .login = base64("x-access-token:secret")});
  environment.variables["GIT_SSL_CAINFO"] = host.certificateFile();
  environment.variables["GH_TOKEN"] = environment.variables["GH_ENTERPRISE_TOKEN"] = "secret";
  addProgram("gh", "test \"$4\" = \"$SIGNED_IN\" && echo secret\n");
  git(root, {"config", "--global", "credential.helper", "store"});
  EXPECT_THAT(add({host.url() + "/o/r.git"}), Exits(1, "needs credentials"));
  EXPECT_EQ(loginsSentTo(host), "");

  environment.variables["GH_HOST"] = host.url().substr(8);
  ASSERT_THAT(add({"o/r"}), Succeeds());
  environment.variables.erase("GH_ENTERPRISE_TOKEN");
  EXPECT_EQ(restored(false, 1), Files());
  environment.variables["SIGNED_IN"] = host.url().substr(8);
  EXPECT_EQ(restored(false), skillsNamed({"a"}));
  EXPECT_EQ(execute(root, {"grep", "-rl", "secret", home, project}).out, "");
}

TEST_F(ServersTest, AskpassIsAskedOnce) {
  serveRepository();
  mock::Server host(site, {.login = base64("me:secret")});
  addProgram("ask", fmt::format("echo \"$1\" >> {}\ncase $1 in User*) echo me;; *) echo secret;; esac\n",
                                (root / "asked").string()));
  environment.variables["GIT_ASKPASS"] = "ask";
  ASSERT_THAT(add({host.url() + "/o/r.git#main"}), Succeeds());
  EXPECT_THAT(splitLines(readFile(root / "asked")), ::testing::SizeIs(2));
}

TEST_F(ServersTest, TheDefaultOfNetrcNeverGoesWhereAProjectPoints) {
  serveRepository();
  writeFiles(site, skillsNamed({"b"}));
  mock::Server host(site, {.login = base64("me:secret")});
  for (const char* path : {"/o/r.git", "/b/SKILL.md"}) {
    SCOPED_TRACE(path);
    replaceFile(home / ".netrc", "default login me password secret\n");
    ASSERT_THAT(add({host.url() + path}), Succeeds());
    host.takeRequests();
    EXPECT_EQ(restored(false, 1), Files());
    EXPECT_THAT(loginsSentTo(host), Not(HasSubstr(base64("me:secret"))));
    replaceFile(home / ".netrc",
                "machine 127.0.0.1 login me password secret\ndefault login other password x\n");
    EXPECT_EQ(restored(false), installed());
    ASSERT_THAT(run({"remove", "--all", "-y"}), Succeeds());
  }
}

TEST_F(ServersTest, AServerThatGivesOnlyTipsIsFetchedInFull) {
  // Like JGit, it offers any commit and then refuses one that is no tip.
  addProgram("server", fmt::format(R"sh(cd {}
offer() {{ git -c uploadpack.allowAnySHA1InWant=true upload-pack .; }}
printf 0000 | offer | tee ../offer
size=$(dd bs=1 count=4 2>/dev/null)
test "$size" = 0000 && exit
want=$(dd bs=1 count=$((0x$size - 4)) 2>/dev/null)
id=$(echo "$want" | cut -c6-45)
git show-ref | grep -q "$id" || {{ printf '003fERR want %s not valid' "$id"; exit; }}
{{ printf '%s%s\n' "$size" "$want"; cat; }} | offer | {{ dd bs=1 count=$(wc -c < ../offer) >/dev/null 2>&1; cat; }}
)sh",
                                   remoteFolder("o/r").string()));
  environment.variables["GIT_SSH_COMMAND"] = "server";
  environment.variables["GIT_SSH_VARIANT"] = "simple";
  environment.variables["GIT_ALLOW_PROTOCOL"] = "file:ssh";
  push("o/r", skillsNamed({"a"}));
  ASSERT_THAT(add({"ssh://gerrit.invalid/r"}), Succeeds());
  push("o/r", skillsNamed({"a"}, "Later.\n"));
  EXPECT_EQ(restored(false), skillsNamed({"a"}));
}

TEST_F(ServersTest, ARegistryIsReadWhateverItsHostSaysOfEncodingsAndMissingFiles) {
  RegistryBuilder registry(*this);
  registry.publish({.name = "pdf"});
  mock::Server& host = registry.serve();
  host.setReply("/metadata/2.root.json", {.body = "\n<!DOCTYPE html><title>Welcome</title>"});
  const std::string timestamp = readFile(registry.folder / "metadata/timestamp.json");
  registry.addTo(*this);
  for (const auto& [encoding, body] : Files{{"aws-chunked", timestamp},
                                            {"UTF-8", timestamp},
                                            {"gzip", timestamp},
                                            {"gzip, aws-chunked", gzipped(timestamp)}}) {
    host.setReply("/metadata/timestamp.json", {.body = body, .headers = {{"Content-Encoding", encoding}}});
    EXPECT_THAT(run({"marketplace", "update"}), Succeeds()) << encoding;
  }
  host.setReply("/" + registry.archivePath("pdf", "1.0.0").relativeTo(registry.folder).string(),
                {.body = "<html>" + std::string(9000, ' ')});
  EXPECT_THAT(add({"pdf"}), Exits(1, "answered with a web page"));
}

TEST_F(ServersTest, WhatIsAlwaysServedGzippedIsRead) {
  const std::string tarball = archiveOf("c.tar.gz", skillsNamed({"c"}));
  for (const auto& [path, body] : Files{{"/a/SKILL.md", gzipped(skillText("a"))},
                                        {"/b.zip", gzipped(archiveOf("b.zip", skillsNamed({"b"})))},
                                        {"/c.tar.gz", tarball}}) {
    server.setReply(path, {.body = body, .headers = {{"Content-Encoding", "gzip"}}});
    EXPECT_THAT(add({server.url() + path}), Succeeds()) << path;
  }
  EXPECT_EQ(installed(), skillsNamed({"a", "b", "c"}));
  EXPECT_THAT(readFile(project / "skills.lock"), HasSubstr(Digest::of(tarball).hex()));
}

TEST_F(ServersTest, AnArchivesFaultsCountOnlyInWhatIsChosen) {
  const Files faults{{"link", "-> /etc/hosts"}, {"Notes", "1"}, {"notes", "2"}};
  const Files skills = below("top/skills", skillsNamed({"a", "b", "c"}));
  archiveOf("all.tar.gz", skills + below("top/docs", faults) +
                              Files{{"._top", "x"},
                                    {"top/skills/a/._SKILL.md", "x"},
                                    {"top/skills/b/link", "-> /etc/hosts"},
                                    {"top/skills/c/A", ""},
                                    {"top/skills/c/a", ""}});
  ASSERT_THAT(add({"../all.tar.gz", "-s", "a"}), Succeeds());
  EXPECT_THAT(add({"../all.tar.gz", "-s", "b"}), Exits(4, "a link that leaves"));
  EXPECT_THAT(add({"../all.tar.gz", "-s", "c"}), Exits(4, "ignores case"));
  EXPECT_THAT(add({"../all.tar.gz"}), Exits(4));
  EXPECT_EQ(installed(), skillsNamed({"a"}));
}

TEST_F(ServersTest, OneWrongDigestFailsAWholeIndex) {
  Json entries = Json::array();
  for (const std::string name : {"a", "b"}) {
    entries.push_back({{"name", name},
                       {"type", "skill-md"},
                       {"url", "/" + name + "/SKILL.md"},
                       {"digest", Digest::of(skillText(name)).text()}});
  }
  writeFiles(
      site, skillsNamed({"a"}) + skillsNamed({"b"}, "Altered.\n") +
                Files{{".well-known/agent-skills/index.json",
                       compactJson({{"$schema", "https://schemas.agentskills.io/discovery/0.2.0/schema.json"},
                                    {"skills", entries}})}});
  EXPECT_THAT(add({server.url()}), Exits(4, "does not match the digest"));
  EXPECT_EQ(installed(), Files());
}

}  // namespace
}  // namespace skills::test
