#include <fmt/format.h>

#include "mock-registry/server.hpp"
#include "support/json/json.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// A release whose downloads all start this build's program, served on loopback.
class Downloads : public SandboxTest {
 protected:
  void SetUp() override {
    if (!findProgram("curl", environment) || !findProgram("sha256sum", environment)) {
      GTEST_SKIP() << "needs curl and sha256sum";
    }
    createFolders(dist);
    for (const std::string_view target : {"linux-x86_64", "linux-aarch64", "macos-arm64", "windows-x86_64"}) {
      const std::string name = fmt::format("skills-1.2.3-{}", target);
      folderWith(name, {{target.starts_with("windows") ? "skills.exe*" : "skills*",
                         "#!/bin/sh\nexec " + shellQuote(builtProgram("skills").string()) + " \"$@\"\n"},
                        {"CHANGELOG.md", ""},
                        {"README.md", ""},
                        {"docs/", ""}});
      ASSERT_THAT(execute(root, {"tar", "czf", dist / (name + ".tar.gz"), name}), Succeeds());
    }
    ASSERT_THAT(execute(root, {sourceFolder() / "packaging/assemble", dist, "1.2.3"}), Succeeds());
  }

  Outcome install() const { return execute(root, {"sh", dist / "install.sh", server.url()}); }

  /// As an npm registry would offer it.
  void offerPackage(const std::string& name) {
    ASSERT_THAT(execute(dist, {"npm", "pack", "./npm/" + name}), Succeeds());
    Json manifest = parseJson(readFile(dist / "npm" / name / "package.json"), {name});
    manifest["dist"]["tarball"] = fmt::format("{}/{}-1.2.3.tgz", server.url(), name);
    const Json document{
        {"name", name}, {"dist-tags", {{"latest", "1.2.3"}}}, {"versions", {{"1.2.3", manifest}}}};
    server.setReply("/" + name, {.body = document.dump()});
  }

  const Path dist = root / "dist";
  mock::Server server{dist};
};

TEST_F(Downloads, TheInstallerInstallsAndUpgrades) {
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(install(), Succeeds("to your PATH"));
    EXPECT_THAT(execute(project, {home / ".local/bin/skills", "--version"}),
                Succeeds(run({"--version"}).out));
  }
  EXPECT_THAT(readFile(dist / "skills.rb"),
              AllOf(HasSubstr("skills-1.2.3-macos-arm64"), Not(HasSubstr("@SUM"))));
}

TEST_F(Downloads, TheInstallerLeavesNothingAfterABadDownload) {
  server.addFault({.kind = mock::Fault::Kind::Corrupt, .pathContains = ".tar.gz"});
  EXPECT_THAT(install(), Exits(1, "does not match its sum"));
  server.setReply("/SHA256SUMS", {.body = "<html>Welcome</html>"});
  EXPECT_THAT(install(), Exits(1, "lists no download"));
  EXPECT_THAT(readFiles(home), IsEmpty());
}

TEST_F(Downloads, TheInstallerTellsAShellUnderRosettaFromAnIntelMac) {
  const Path programs = folderWith(
      "programs", {{"uname*", "#!/bin/sh\ntest $1 = -s && echo Darwin || echo x86_64\n"},
                   {"sysctl*", "#!/bin/sh\ntest $2 = sysctl.proc_translated && echo $TRANSLATED\n"}});
  environment.variables["PATH"].insert(0, programs.string() + ":");
  EXPECT_THAT(install(), Exits(1, "no download for Darwin on x86_64"));
  environment.variables["TRANSLATED"] = "1";
  EXPECT_THAT(install(), Succeeds());
  EXPECT_THAT(server.requests().back().path, HasSubstr("macos-arm64"));
}

class NpmDownloads : public Downloads {
 protected:
  void SetUp() override {
    if (!findProgram("npx", environment)) {
      GTEST_SKIP() << "needs npm";
    }
    Downloads::SetUp();
    environment.variables["npm_config_registry"] = server.url();
    environment.variables["npm_config_update_notifier"] = "false";
    environment.variables["npm_config_audit"] = "false";
    for (const FolderEntry& package : listFolder(dist / "npm")) {
      offerPackage(package.name);
    }
  }
};

TEST_F(NpmDownloads, WindowsOnArmGetsTheProgramForX64) {
  writeFiles(root,
             {{"arm.js",
               "Object.defineProperties(process, {platform: {value: 'win32'}, arch: {value: 'arm64'}});"}});
  writeFiles(project, {{"package.json", "{}"}});
  ASSERT_THAT(execute(project, {"npm", "install", "--os=win32", "--cpu=arm64", "skills-native"}), Succeeds());
  EXPECT_THAT(execute(project, {"node", "--require", root / "arm.js",
                                "node_modules/skills-native/launcher.js", "--version"}),
              Succeeds(run({"--version"}).out));
}

TEST_F(NpmDownloads, NpxRunsThePackageOfThisPlatform) {
  EXPECT_THAT(execute(project, {"npx", "-y", "skills-native", "add", "find-skills", "-a", "codex"}),
              Succeeds());
  EXPECT_TRUE(isReachable(project / ".agents/skills/find-skills/SKILL.md"));
  EXPECT_THAT(execute(project, {"npx", "-y", "skills-native", "no-such-command"}), Exits(2));
  const auto isArchive = [](const mock::LoggedRequest& request) { return request.path.ends_with(".tgz"); };
  EXPECT_EQ(std::ranges::count_if(server.requests(), isArchive), 2);
}

}  // namespace
}  // namespace skills::test
