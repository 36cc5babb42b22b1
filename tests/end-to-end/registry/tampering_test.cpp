#include "index/maintenance.hpp"
#include "index/reading/folder_registry.hpp"
#include "index/tuf/metadata_writer.hpp"
#include "support/json/json.hpp"
#include "tests/end-to-end/registry/registry_fixture.hpp"

namespace skills::test {
namespace {

class Tampering : public RegistryFixture {
 protected:
  void SetUp() override {
    registry.publish({.name = "pdf"}).serve();
    registry.addTo(*this);
  }

  void expectRefusal(const std::string& message) const {
    EXPECT_THAT(install(*this, "pdf"), Exits(4, message));
    EXPECT_EQ(readFiles(project), Files());
  }
};

TEST_F(Tampering, OneChangedByteInAnyFileInstallsNothing) {
  Reporter silent;
  rotateKeys(registry.publisherOptions(), {"targets"}, silent);
  rotateKeys(registry.publisherOptions(), {"plugins"}, silent);
  registry.publish({.name = "pdf", .version = "2.0.0"});
  copyFolder(home, root / "home-before");

  // Whatever an install fetches is what an attacker could change.
  registry.serve().takeRequests();
  ASSERT_THAT(runIn(newRepository("honest"), {"add", "pdf", "-a", "claude-code", "-y"}), Succeeds());
  std::vector<Path> fetched;
  for (const mock::LoggedRequest& request : registry.serve().takeRequests()) {
    if (request.status == 200) {
      addOnce(fetched, registry.folder / request.path.substr(1));
    }
  }
  // The new root, timestamp, snapshot, targets, plugins, a bin, the document and the archive.
  ASSERT_EQ(fetched.size(), 8);

  for (const Path& file : fetched) {
    const std::string original = readFile(file);
    for (const std::size_t position : {std::size_t{0}, original.size() * 3 / 4, original.size() - 4}) {
      SCOPED_TRACE(fmt::format("{} at {}", file.string(), position));
      copyFolder(root / "home-before", home);
      std::string changed = original;
      changed[position] ^= 1;
      replaceFile(file, changed);
      expectRefusal("");
    }
    EXPECT_THAT(verify(), Exits(4));
    removeTree(file);
    EXPECT_THAT(verify(), Exits(4));
    replaceFile(file, original);
  }
  EXPECT_THAT(install(*this, "pdf"), Succeeds());
}

TEST_F(Tampering, AnExpiredIndexInstallsNothingUntilItIsRefreshed) {
  PublisherOptions longAgo = registry.publisherOptions();
  longAgo.now -= std::chrono::days(31);
  Reporter silent;
  refreshRegistry(longAgo, silent);
  expectRefusal("skills registry refresh");
  EXPECT_THAT(verify(), Exits(4, "expired"));

  ASSERT_THAT(asOwner("refresh"), Succeeds());
  EXPECT_THAT(install(*this, "pdf"), Succeeds());
}

TEST_F(Tampering, ARolledBackIndexInstallsNothingEvenWithoutTheCache) {
  copyFolder(registry.folder, root / "old");
  registry.revoke("pdf", "1.0.0", "steals tokens");
  ASSERT_THAT(run({"marketplace", "update", "acme"}), Succeeds());
  copyFolder(root / "old", registry.folder);
  removeTree(environment.cacheFolder());
  expectRefusal("rolled back");
}

TEST_F(Tampering, AWronglySignedIndexInstallsNothing) {
  tuf::Timestamp timestamp = FolderRegistry(registry.folder, Time()).trust().timestamp();
  ++timestamp.version;
  replaceFile(registry.folder / layout::timestampFile,
              tuf::signBody(tuf::bodyOf(timestamp), {tuf::SigningKey::generate()}));
  expectRefusal("0 valid signatures");
}

TEST_F(Tampering, AnotherRegistryAtTheSameAddressInstallsNothing) {
  const Sandbox elsewhere;
  RegistryBuilder impostor(elsewhere);
  impostor.publish({.name = "a"}).publish({.name = "pdf"});
  copyFolder(impostor.folder, registry.folder);
  expectRefusal("0 valid signatures");
  removeTree(environment.stateFolder());
  expectRefusal("not the pinned");
}

TEST_F(Tampering, AnEndlessReplyIsCutOff) {
  registry.publish({.name = "pdf", .version = "2.0.0"});
  for (const char* file : {"timestamp", "snapshot", "plugins-", "pdf.json", ".tar.gz"}) {
    SCOPED_TRACE(file);
    registry.serve().clearFaults();
    registry.serve().addFault({.kind = mock::Fault::Kind::Endless, .pathContains = file});
    expectRefusal("");
  }
}

TEST_F(Tampering, AnUnreachableRegistryIsNamedWithTheAgeOfItsCopy) {
  registry.serve().addFault({.status = 500});
  const Outcome outcome = install(*this, "pdf");
  EXPECT_THAT(outcome, Exits(1, "marketplace acme"));
  EXPECT_THAT(outcome.err, ::testing::ContainsRegex("copy is .* old"));
  EXPECT_EQ(readFiles(project), Files());
}

}  // namespace
}  // namespace skills::test
