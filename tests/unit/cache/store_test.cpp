#include "cache/store.hpp"

#include <string>
#include <thread>
#include <vector>

#include "cache/ledger.hpp"
#include "support/sqlite.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;

class Store : public SandboxTest {
 protected:
  Path fileOf(const Blob& blob) const { return cache / "objects" / blob.digest().hex(); }

  std::vector<std::string> labels() const {
    std::vector<std::string> found;
    for (const CacheItem& item : CacheStore(cache).items()) {
      found.push_back(item.label);
    }
    return found;
  }

  void makeOlder(const std::string& label, int days) const {
    auto items = CacheStore(cache).items();
    for (CacheItem& item : items) {
      item.lastUsed -= std::chrono::days(item.label == label ? days : 0);
    }
    CacheLedger(cache).record(items);
  }

  const Path cache = root / "cache";
  const Blob small{randomHex(50)};
  const Blob large{randomHex(100'000)};
};

TEST_F(Store, LookingWritesNothing) {
  EXPECT_FALSE(CacheStore(cache).find(small.digest()));
  EXPECT_THAT(labels(), IsEmpty());
  EXPECT_FALSE(statusOf(cache).exists());
}

TEST_F(Store, ChecksAnObjectOnUseAndDropsADamagedOne) {
  for (const Blob& blob : {small, large}) {
    CacheStore(cache).put(blob, "pdf 1.0.0");
    EXPECT_EQ(CacheStore(cache).find(blob.digest()).value().bytes(), blob.bytes());
    EXPECT_THAT(labels(), ElementsAre("pdf 1.0.0"));
    EXPECT_THAT(CacheStore(cache).damagedItems(), IsEmpty());

    replaceFile(fileOf(blob), "x" + blob.bytes().substr(1));
    EXPECT_THAT(CacheStore(cache).damagedItems(), SizeIs(1));
    EXPECT_FALSE(CacheStore(cache).find(blob.digest()));
    EXPECT_THAT(labels(), IsEmpty());
  }
}

TEST_F(Store, TheNextCommandResumesADownload) {
  CacheStore(cache).begin(large.digest()).write(large.bytes().substr(0, 1000));

  CacheStore store(cache);
  PartialObject partial = store.begin(large.digest());
  EXPECT_EQ(partial.size(), 1000);
  EXPECT_EQ(store.begin(large.digest()).size(), 0) << "two writers must not share a file";
  partial.write(large.bytes().substr(1000));
  EXPECT_EQ(store.finish(partial, "large").value().bytes(), large.bytes());
  EXPECT_TRUE(store.find(large.digest()));
}

TEST_F(Store, WrongBytesAreNeverStored) {
  CacheStore store(cache);
  PartialObject partial = store.begin(small.digest());
  partial.write("wrong");
  EXPECT_FALSE(store.finish(partial, "small"));
  EXPECT_FALSE(statusOf(fileOf(small)).exists());
  partial.write(small.bytes());
  EXPECT_TRUE(store.finish(partial, "small"));
  EXPECT_EQ(readFile(fileOf(small)), small.bytes());
}

TEST_F(Store, WhatACommandHoldsSurvivesTheCachesRemoval) {
  SKIP_UNDER_WINE("Wine cannot remove a folder while a deleted file in it is open");
  CacheStore store(cache);
  store.put(large, "large");
  const auto found = store.find(large.digest());
  PartialObject partial = store.begin(small.digest());
  removeTree(cache);
  partial.write(small.bytes());
  EXPECT_EQ(store.finish(partial, "small").value().bytes(), small.bytes());
  EXPECT_EQ(found.value().bytes(), large.bytes());
}

TEST_F(Store, PrunesTheLeastRecentlyUsedButNothingInUse) {
  for (const std::string label : {"busy", "old", "recent"}) {
    CacheStore store(cache);
    writeFiles(store.useFolder("git/" + label, label), {{"objects/pack", std::string(1000, 'x')}});
  }
  makeOlder("busy", 3);
  makeOlder("old", 2);
  makeOlder("recent", 1);
  CacheStore other(cache);
  other.useFolder("git/busy", "busy");

  CacheStore(cache, 3100).put(small, "fits");
  EXPECT_THAT(labels(), ElementsAre("fits", "recent", "old", "busy"));
  CacheStore(cache, 3100).put(Blob("one more"), "new");
  EXPECT_THAT(labels(), UnorderedElementsAre("new", "fits", "recent", "busy"));
  CacheStore(cache, 3100).put(large, "too large by itself");
  EXPECT_THAT(labels(), ElementsAre("too large by itself", "busy"));
}

TEST_F(Store, ADamagedLedgerIsRebuiltFromTheDisk) {
  CacheStore(cache).put(large, "large");
  const std::string ledger = readFile(cache / "ledger.db");
  for (const std::string& damaged :
       {std::string(), randomHex(5000), ledger.substr(0, 5000), ledger.substr(0, 4096) + randomHex(4096)}) {
    replaceFile(cache / "ledger.db", damaged);
    CacheStore(cache).put(small, "small");
    EXPECT_THAT(labels(), UnorderedElementsAre("small", ""));
    EXPECT_EQ(totalSize(CacheStore(cache).items()), small.size() + large.size());
  }
}

TEST_F(Store, ANewerLedgerIsLeftAlone) {
  Database(cache / "ledger.db", Database::Access::ReadWrite).execute("PRAGMA user_version = 99");
  const std::string before = readFile(cache / "ledger.db");
  CacheStore(cache).put(small, "small");
  EXPECT_TRUE(CacheStore(cache).find(small.digest()));
  EXPECT_THROW(CacheStore(cache).items(), Error);
  EXPECT_EQ(readFile(cache / "ledger.db"), before);
}

TEST_F(Store, ThirtyTwoUsersAtOnceLoseNoRecord) {
  std::vector<std::jthread> users;
  users.reserve(32);
  for (int number = 0; number < 32; ++number) {
    users.emplace_back([&, number] {
      CacheStore store(cache);
      PartialObject shared = store.begin(large.digest());
      shared.write(large.bytes().substr(shared.size()));
      EXPECT_TRUE(store.finish(shared, "shared"));
      store.put(Blob(std::to_string(number)), "own");
    });
  }
  users.clear();
  EXPECT_THAT(labels(), ::testing::AllOf(SizeIs(33), ::testing::Each(::testing::AnyOf("shared", "own"))));
  EXPECT_THAT(CacheStore(cache).damagedItems(), IsEmpty());
}

}  // namespace
}  // namespace skills::test
