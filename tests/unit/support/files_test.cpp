#include "support/files/file_lock.hpp"
#include "support/files/file_moves.hpp"
#include "support/files/source_tree.hpp"
#include "tests/harness/errors.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

using namespace std::literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using FilesTest = SandboxTest;

RelativePath at(std::string_view text) {
  return RelativePath::require(text);
}

TEST_F(FilesTest, ReadsOnlyRegularFilesWithinTheLimit) {
  writeFiles(home, {{"file", "12345"}, {"folder/", ""}});
  EXPECT_EQ(readFile(home / "file", 5), "12345");
  EXPECT_THAT([&] { readFile(home / "file", 4); }, FailsWith(ExitCode::Failed, "past the limit"));
  EXPECT_THAT([&] { readFileIfExists(home / "folder"); }, FailsWith(ExitCode::Failed, "is a folder"));
  EXPECT_FALSE(readFileIfExists(home / "file/below"));
}

TEST_F(FilesTest, APipeDoesNotHangItsReader) {
  SKIP_ON_WINDOWS("Windows has no pipes in folders");
  ASSERT_THAT(execute(home, {"mkfifo", "pipe"}), Succeeds());
  EXPECT_THAT([&] { readFile(home / "pipe"); }, FailsWith(ExitCode::Failed, "not a regular file"));
}

TEST_F(FilesTest, ReplacingLeavesNoNeighbourBehind) {
  replaceFile(home / "a/b/file", "old");
  replaceFile(home / "a/b/file", "new", Durability::Synced, 0600);
  EXPECT_THROW(replaceFile(home / "a/b", "over a folder"), Error);
  EXPECT_EQ(readFiles(home), (Files{{"a/b/file", "new"}}));
  EXPECT_EQ(commandToMakePrivate(home / "a/b/file"), std::nullopt);
}

TEST_F(FilesTest, CreatingFoldersSaysWhichAreNew) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  EXPECT_THAT(createFolders(home / "a/b"), ElementsAre(home / "a", home / "a/b"));
  EXPECT_THAT(createFolders(home / "a/b"), IsEmpty());
  writeFiles(home, {{"file", ""}, {"dangling", "-> nowhere"}});
  EXPECT_THROW(createFolders(home / "file/c"), Error);
  EXPECT_THROW(createFolders(home / "dangling/c"), Error);
}

TEST_F(FilesTest, LinksAreNeverWrittenOrRemovedThrough) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  writeFiles(home, {{"kept/file", "x"}, {"gone/deep/link", "-> ../../kept"}, {"trap", "-> kept/new"}});
  EXPECT_THROW(File::createNew(home / "trap"), Error);
  for (const char* name : {"gone", "trap", "missing"}) {
    removeTree(home / name);
  }
  EXPECT_EQ(readFiles(home), (Files{{"kept/file", "x"}}));
}

TEST_F(FilesTest, ResolvesTheExistingPartOfAPath) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  writeFiles(home, {{"real/", ""}, {"link", "-> real"}, {"loop", "-> loop"}});
  EXPECT_EQ(realPath(home / "link/new/deeper/"), home / "real/new/deeper");
  EXPECT_EQ(statusOf(home / "loop").kind, FileKind::Link);
  EXPECT_EQ(statusOfTarget(home / "loop").kind, FileKind::Missing);
  EXPECT_TRUE(isWithin("/a/b", "/a/"));
  EXPECT_FALSE(isWithin("/ab", "/a"));
  EXPECT_FALSE(isWithin("/a", "/a/b"));
}

TEST_F(FilesTest, LocksShareOrExclude) {
  using enum FileLock::Mode;
  const Path path = home / "locks/one";
  {
    const FileLock reader = FileLock::acquire(path, Shared);
    EXPECT_TRUE(FileLock::tryAcquire(path, Shared));
    EXPECT_FALSE(FileLock::tryAcquire(path, Exclusive));
  }
  auto holder = FileLock::tryAcquire(path, Exclusive);
  ASSERT_TRUE(holder);
  const FileLock next = FileLock::acquire(path, Exclusive, [&] {
    removeTree(path);
    holder.reset();
  });
  EXPECT_FALSE(FileLock::tryAcquire(path, Shared));
}

TEST_F(FilesTest, SpoolOverflowsToAFileWithNoName) {
  const std::string large = std::string(9 << 20, 'a') + "end";
  writeFiles(home, {{"large", large}, {"small", "small"}});
  std::vector<Blob> blobs;
  {
    Spool spool(root / "overflow");
    blobs.push_back(spool.addFile(home / "small"));
    EXPECT_FALSE(statusOf(root / "overflow").exists());
    Spool::Writer(spool).write(large);  // Abandoned, as after a failed download.
    blobs.push_back(spool.addFile(home / "large"));
  }
  // On Windows the file has a name until it is closed.
  EXPECT_EQ(listFolder(root / "overflow").size(), platform.name == "windows" ? 1 : 0);
  EXPECT_EQ(blobs[0].bytes(), "small");
  EXPECT_EQ(blobs[1].digest(), Digest::of(large));
  EXPECT_TRUE(blobs[1].bytes() == large);
  std::string tail;
  blobs[1].read(large.size() - 4, 100, [&](std::string_view chunk) { tail += chunk; });
  EXPECT_EQ(tail, "aend");
}

TEST_F(FilesTest, TreesHaveAFixedDigestAndAreWrittenExactly) {
  const FileTree files{{at("a-b"), {Blob("1")}}, {at("a/run"), {Blob("2"), true}}, {at("ab"), {Blob()}}};
  writeTree(files, home / "out");
  EXPECT_EQ(readFiles(home / "out"), asOnDisk({{"a-b", "1"}, {"a/run*", "2"}, {"ab", ""}}));
  const std::string content = fromHex(Digest::of("2").hex()).value_or("");
  EXPECT_EQ(treeDigest(subtree(files, at("a"))), Digest::of("skills-tree-1\nrun\0x"s + content));
}

TEST_F(FilesTest, FolderTreeFollowsNoLink) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  writeFiles(home, {{"outside/secret", "x"},
                    {"tree/sub/file*", "text"},
                    {"tree/out", "-> ../outside"},
                    {"tree/sub/absolute", "-> " + (home / "tree/sub/file").string()},
                    {"tree/back\\slash", ""}});
  Spool spool(root);
  const auto tree = openFolderTree(home / "tree", spool);
  EXPECT_EQ(tree->read(at("sub/file")), (TreeFile{Blob("text"), true}));
  EXPECT_EQ(tree->linkTarget(at("sub/absolute")), "file");
  EXPECT_THAT(tree->unlisted({}), ElementsAre("back\\slash"));
  EXPECT_THAT(tree->list(at("out")), IsEmpty());
  EXPECT_THROW(tree->read(at("out/secret")), Error);
  EXPECT_THROW(tree->read(at("sub/absolute")), Error);
}

TEST(MemoryTree, ListsFoldersInByteOrderOfNames) {
  const auto tree = openMemoryTree({{at("a-b"), {}}, {at("a/x/1"), {}}, {at("a/y"), {}}}, {{at("A"), "a"}});
  const auto named = [](const char* name) { return ::testing::Field(&SourceEntry::name, name); };
  EXPECT_THAT(tree->list({}), ElementsAre(named("A"), named("a"), named("a-b")));
  EXPECT_THAT(tree->list(at("a")), ElementsAre(named("x"), named("y")));
  EXPECT_EQ(tree->find(at("A"))->kind, SourceEntry::Kind::Link);
  EXPECT_EQ(tree->find(at("a/z")), nullptr);
}

}  // namespace
}  // namespace skills::test
