#include <gtest/gtest.h>

#include "tests/fuzz/targets/targets.hpp"
#include "tests/harness/locations.hpp"

namespace skills::test {
namespace {

// The seeds include each input that once showed a fault.
TEST(FuzzSeeds, ReplayCleanly) {
  for (const fuzz::Target& target : fuzz::targets) {
    const Path folder = sourceFolder() / "tests/fuzz/seeds" / target.name;
    const std::vector<FolderEntry> seeds = listFolder(folder);
    EXPECT_FALSE(seeds.empty()) << folder.string();
    for (const FolderEntry& seed : seeds) {
      EXPECT_NO_THROW(target.run(readFile(folder / seed.name))) << (folder / seed.name).string();
    }
  }
}

}  // namespace
}  // namespace skills::test
