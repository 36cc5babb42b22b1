#include "client/starter/starter.hpp"

#include "cache/store.hpp"
#include "support/http/http.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

class Starter : public SandboxTest {
 protected:
  Reporter silent;
  HttpClient http{environment, silent};
  CacheStore store{environment.cacheFolder()};
  Spool spool{root};
  RegistryClient client{
      starterAddress(),
      {environment, http, store, spool, silent, false, currentTime() + std::chrono::years(100)}};
};

// Locks name these digests. To change a starter plugin, copy it to a folder of a new version, and add a row.
TEST_F(Starter, ReleasedVersionsNeverChange) {
  const std::map<std::string, std::string> released{
      {"find-skills 1.0.0", "8931ad3fde37a08169b244def4a6eba0be1adf382474c2d4cddb8a6bea9f92cc"},
      {"skill-quality-audit 1.0.0", "4981386566728a5863f0a44d92e9a8e35a28844cae9cc3a41e920f6688f3b87c"},
      {"skill-quality-audit 1.1.0", "f0c657311ec623de6dfd85dee176021e7545b085ada98f0af38ab38e226d27cf"},
      {"skill-quality-audit 1.2.0", "b2259bf8e9d2182cbdc9c610e37c10413ac1350081ad71fa9b3e3231689590df"},
  };
  std::map<std::string, std::string> embedded;
  for (const FolderEntry& entry : listFolder(sourceFolder() / "client/starter/plugins")) {
    for (const PublishedVersion& release : client.plugin(entry.name)->versions) {
      embedded[entry.name + " " + release.version] = release.archive.digest.hex();
    }
  }
  EXPECT_EQ(embedded, released);
}

TEST_F(Starter, OutlivesItsBuildAndLeavesNoTrace) {
  const PublishedVersion* release = client.plugin("skill-quality-audit")->latest();
  const auto tree = client.openArchive({release->archive, "the family"});
  ASSERT_EQ(release->skills.size(), 4);
  for (const PublishedSkill& skill : release->skills) {
    EXPECT_NE(tree->find(skill.path / "SKILL.md"), nullptr);
  }
  EXPECT_EQ(readFiles(home), Files());
}

}  // namespace
}  // namespace skills::test
