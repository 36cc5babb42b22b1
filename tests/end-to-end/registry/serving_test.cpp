#include <atomic>
#include <future>

#include "index/publishing/owned_registry.hpp"
#include "support/json/json.hpp"
#include "support/parallel.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"
#include "tests/end-to-end/registry/nginx.hpp"
#include "tests/end-to-end/registry/registry_fixture.hpp"
#include "tests/harness/locations.hpp"

namespace skills::test {
namespace {

class BehindNginx : public RegistryFixture {
 protected:
  void SetUp() override {
    const auto program = findNginx(environment);
    if (!program) {
      GTEST_SKIP() << "nginx is not installed";
    }
    registry.publish({.name = "pdf"});
    nginx.emplace(*this, *program, registry.folder);
  }

  Outcome join(Sandbox& user, const std::string& first) const {
    user.environment.variables["SSL_CERT_FILE"] = nginx->certificate();
    user.environment.variables["ACME_TOKEN"] = nginxToken;
    RegistryWords words{"marketplace", "add",       first, "--fingerprint", registry.fingerprint.hex(),
                        "--token-env", "ACME_TOKEN"};
    if (first != nginx->url()) {
      append(words, RegistryWords{"--mirror", nginx->url()});
    }
    return user.run(words);
  }

  /// Each client is a new machine, and all run at once.
  void installWhileReleasing(const std::string& first, std::size_t clients) {
    std::atomic<bool> finished = false;
    auto releases = std::async(std::launch::async, [&] {
      int count = 0;
      while (!finished || count < 2) {
        EXPECT_THAT(asOwner("publish", {pluginFolder("pdf", fmt::format("2.{}.0", ++count))}), Succeeds());
      }
      return count;
    });
    forEachInParallel(clients, clients, [&](std::size_t) {
      Sandbox user;
      EXPECT_THAT(join(user, first), Succeeds());
      EXPECT_THAT(install(user, "pdf"), Succeeds(first == nginx->url() ? "" : "failed, so trying"));
      EXPECT_TRUE(statusOf(user.project / ".claude/skills/pdf/SKILL.md").exists());
    });
    finished = true;
    RecordProperty("releases", releases.get());
  }

  std::optional<Nginx> nginx;
};

TEST_F(BehindNginx, NeedsTheCertificateAndTheTokenAndStoresNoSecret) {
  ASSERT_THAT(join(*this, nginx->url()), Succeeds());
  environment.variables["ACME_TOKEN"] = "wrong-token";
  const Outcome refused = install(*this, "pdf");
  EXPECT_THAT(refused, Exits(1, "401"));
  EXPECT_THAT(refused.err, ::testing::Not(::testing::HasSubstr("wrong-token")));

  environment.variables["ACME_TOKEN"] = nginxToken;
  environment.variables.erase("SSL_CERT_FILE");
  EXPECT_THAT(install(*this, "pdf"), Exits(1, "certificate"));

  environment.variables["SSL_CERT_FILE"] = nginx->certificate();
  EXPECT_THAT(install(*this, "pdf"), Succeeds());
  for (const Path& folder : {home, project}) {
    for (const auto& [path, content] : readFiles(folder)) {
      EXPECT_EQ(content.find(nginxToken), std::string::npos) << path;
    }
  }
}

TEST_F(BehindNginx, FiftyClientsInstallWhileReleasesGoOut) {
  installWhileReleasing(nginx->url(), 50);
}

TEST_F(BehindNginx, FiftyClientsInstallWithTheFirstMirrorDown) {
  installWhileReleasing(nginx->url() + "/down", 50);
}

TEST_F(BehindNginx, FiftyClientsInstallWithTheFirstMirrorCorrupt) {
  installWhileReleasing(nginx->url() + "/corrupt", 50);
}

TEST_F(RegistryFixture, ManyCommandsOnOneMachineSeeNoFalseRollback) {
  registry.publish({.name = "pdf"}).serve();
  registry.addTo(*this);
  constexpr std::size_t jobs = 8;
  forEachInParallel(jobs, jobs, [&](std::size_t job) {
    for (int round = 0; round < 4; ++round) {
      EXPECT_THAT(job < 2 ? asOwner("refresh") : run({"marketplace", "update", "acme"}), Succeeds());
    }
  });
}

/// SKILLS_TUF_JS names a folder in which `npm install tuf-js` was run.
TEST_F(RegistryFixture, TufJsVerifiesWhatWePublish) {
  const auto modules = Environment::ofThisProcess().absolutePath("SKILLS_TUF_JS");
  const auto node = findProgram("node", Environment::ofThisProcess());
  if (!modules || !node) {
    GTEST_SKIP() << "node is not installed, or SKILLS_TUF_JS is not set";
  }
  const std::string awkward = "a \"quoted\" caf\u00e9 \\ \u65e5\u672c\nsecond line";
  registry.publish({.name = "pdf", .description = awkward});
  for (const char* role : {"root", "timestamp", "plugins"}) {
    ASSERT_THAT(asOwner("rotate", {role}), Succeeds());
  }
  {
    Reporter silent;
    OwnedRegistry owned(registry.publisherOptions(), silent);
    tuf::Targets targets = owned.present().updater().topTargets();
    targets.custom = compactJson({{"note", awkward}});
    Publication publication = owned.begin();
    publication.writeRole(tuf::targetsRole, targets, owned.requireKeys(tuf::targetsRole));
    owned.finish(publication);
  }

  const auto ask = [&](const std::string& work) {
    return execute(
        root, {*node, sourceFolder() / "tests/end-to-end/registry/tuf_js_client.cjs", *modules,
               registry.serve().url(), registry.folder / layout::firstRoot, root / work, "plugins/pdf.json"});
  };
  const Outcome verified = ask("honest");
  ASSERT_THAT(verified, Succeeds());
  EXPECT_EQ(verified.json()["custom"]["note"], awkward);
  EXPECT_EQ(verified.json()["document"]["description"], awkward);
  EXPECT_THAT(verify(), Succeeds());

  registry.serve().addFault({.kind = mock::Fault::Kind::Corrupt, .pathContains = "pdf.json"});
  EXPECT_THAT(ask("corrupt"), Exits(1, "hash"));
}

}  // namespace
}  // namespace skills::test
