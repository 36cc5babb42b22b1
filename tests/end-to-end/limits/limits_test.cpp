// Each limit at ten times its value, through the real program.
#include "support/limits.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <numeric>

#include "cache/archive.hpp"
#include "support/files/gzip.hpp"
#include "support/text/text.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

constexpr std::uint64_t tenTimes(const limits::Limit& limit) {
  return 10 * limit.value;
}

std::string times(std::uint64_t count, std::string_view piece) {
  return replaceAll(std::string(count, '.'), ".", piece);
}

/// Gzip streams can be joined, so a huge one can be made of a small one repeated.
std::string gzipped(std::string_view bytes) {
  std::string packed;
  GzipWriter writer([&](std::string_view chunk) { packed += chunk; });
  writer.write(bytes);
  writer.finish();
  return packed;
}

std::string tarHeader(const std::string& name, char type, std::uint64_t size) {
  std::string header(512, '\0');
  const auto put = [&](std::size_t offset, const std::string& text) {
    header.replace(offset, text.size(), text);
  };
  put(0, name);
  put(100, "0000755");
  put(124, fmt::format("{:011o}", size));
  put(148, std::string(8, ' ') + type);
  put(257, std::string("ustar") + '\0' + "00");
  put(148, fmt::format("{:06o}", std::accumulate(header.begin(), header.end(), 0)) + '\0');
  return header;
}

class LimitsTest : public SandboxTest {
 protected:
  Path skillWith(const Files& files) const {
    writeFiles(root / "source", {{"SKILL.md", skillText("demo")}});
    writeFiles(root / "source", files);
    return root / "source";
  }

  /// The file takes no room on the disk.
  static void grow(const Path& file, std::uint64_t size) { File::openToAppend(file).truncate(size); }

  Path archiveOf(const std::string& bytes) const {
    replaceFile(root / "source.tar.gz", bytes);
    return root / "source.tar.gz";
  }

  /// A repository whose skill has `count` files, made of the same few trees used again and again.
  std::string repositoryWithFiles(std::uint64_t count) const {
    const Path repository = skillWith({});
    newRepository("source");
    const auto treeOf = [&](const std::string& listing) {
      replaceFile(root / "listing", listing);
      return std::string(trim(execute(repository, {"sh", "-c", "git mktree < ../listing"}).out));
    };
    const std::string file = "100644 blob " + git(repository, {"hash-object", "-w", "SKILL.md"});
    std::string entry = file;
    for (const std::uint64_t width : {std::uint64_t{100}, std::uint64_t{100}, count / 10'000}) {
      std::string listing;
      for (std::uint64_t index = 0; index < width; ++index) {
        listing += fmt::format("{}\t{}\n", entry, index);
      }
      entry = "040000 tree " + treeOf(listing);
    }
    const std::string top = treeOf(fmt::format("{}\tSKILL.md\n{}\tfiles\n", file, entry));
    git(repository, {"update-ref", "HEAD", git(repository, {"commit-tree", top, "-m", "Add files"})});
    return "file://" + repository.string();
  }

  void expectRefusal(const std::string& source, std::string_view reason) const {
    const Outcome outcome = run({"add", source, "-a", "codex", "-y"});
    EXPECT_THAT(outcome.exitCode, ::testing::AnyOf(1, 3, 4)) << outcome;
    EXPECT_THAT(outcome.err, ::testing::HasSubstr(reason));
    EXPECT_FALSE(statusOf(project / ".agents").exists());
#ifndef __SANITIZE_ADDRESS__
    rusage usage{};
    ASSERT_EQ(::getrusage(RUSAGE_CHILDREN, &usage), 0);
    EXPECT_LT(usage.ru_maxrss * 1024, 256'000'000);
    RecordProperty("peakKiB", static_cast<int>(usage.ru_maxrss));
#endif
  }
};

TEST_F(LimitsTest, FilesInASkill) {
  expectRefusal(repositoryWithFiles(tenTimes(limits::skillFiles)), limits::skillFiles.name);
}

TEST_F(LimitsTest, FilesInASource) {
  expectRefusal(repositoryWithFiles(tenTimes(limits::sourceEntries)), limits::sourceEntries.name);
}

TEST_F(LimitsTest, SizeOfASkill) {
  const Path source = skillWith({});
  for (int index = 0; index < 100; ++index) {
    grow(source / std::to_string(index), tenTimes(limits::skillBytes) / 100);
  }
  expectRefusal(source, limits::skillBytes.name);
}

TEST_F(LimitsTest, SizeOfAFile) {
  const Path source = skillWith({});
  grow(source / "large", tenTimes(limits::fileBytes));
  expectRefusal(source, limits::fileBytes.name);
}

TEST_F(LimitsTest, SizeOfASkillDocument) {
  const Path source = skillWith({});
  grow(source / "SKILL.md", tenTimes(limits::skillDocumentBytes));
  expectRefusal(source, limits::skillDocumentBytes.name);
}

TEST_F(LimitsTest, SizeOfFrontmatter) {
  const std::string text = "---\nname: demo\ndescription: " + times(tenTimes(limits::frontmatterBytes), "x");
  expectRefusal(skillWith({{"SKILL.md", text + "\n---\n"}}), limits::frontmatterBytes.name);
}

TEST_F(LimitsTest, YamlNesting) {
  const std::uint64_t depth = tenTimes(limits::yamlDepth);
  const std::string text =
      "---\nname: demo\ndescription: x\nmetadata: " + times(depth, "[") + times(depth, "]");
  expectRefusal(skillWith({{"SKILL.md", text + "\n---\n"}}), limits::yamlDepth.name);
}

TEST_F(LimitsTest, JsonNesting) {
  const std::uint64_t depth = tenTimes(limits::jsonDepth);
  writeFiles(project, {{"skills.json", times(depth, "[") + times(depth, "]")}});
  expectRefusal(skillWith({}), limits::jsonDepth.name);
}

TEST_F(LimitsTest, ValuesInJson) {
  writeFiles(project, {{"skills.json", "[" + times(tenTimes(limits::jsonValues), "0,") + "0]"}});
  expectRefusal(skillWith({}), formatBytes(limits::manifestBytes.value));
  // The most that fits in a file of the allowed size.
  writeFiles(project, {{"skills.json", "[" + times(limits::manifestBytes.value / 3 - 1, "{},") + "0]"}});
  expectRefusal(skillWith({}), limits::jsonValues.name);
}

TEST_F(LimitsTest, SizeOfAManifestOrLock) {
  for (const char* name : {"skills.json", "skills.lock"}) {
    grow(project / name, tenTimes(limits::manifestBytes));
    expectRefusal(skillWith({}), formatBytes(limits::manifestBytes.value));
    removeTree(project / name);
  }
}

TEST_F(LimitsTest, FoldersInAPath) {
  expectRefusal(skillWith({{times(tenTimes(limits::pathDepth), "a/") + "file", ""}}), limits::pathDepth.name);
}

TEST_F(LimitsTest, LengthOfAPath) {
  Spool spool(root);
  const FileTree files{{RelativePath::require(times(tenTimes(limits::pathBytes), "a")), {}}};
  expectRefusal(archiveOf(packTree(files, spool).bytes()), limits::pathBytes.name);
}

TEST_F(LimitsTest, EntriesInAnArchive) {
  const std::string thousand = gzipped(times(1000, tarHeader("folder/", '5', 0)));
  expectRefusal(archiveOf(times(tenTimes(limits::archiveEntries) / 1000, thousand)),
                limits::archiveEntries.name);
}

TEST_F(LimitsTest, SizeOfAnArchive) {
  const Path archive = archiveOf(gzipped(tarHeader("folder/", '5', 0)));
  grow(archive, tenTimes(limits::archiveBytes));
  expectRefusal(archive, limits::archiveBytes.name);
}

TEST_F(LimitsTest, UnpackedSizeOfAnArchive) {
  constexpr std::uint64_t fileMebibytes = 200;
  const std::string content = times(fileMebibytes, gzipped(std::string(1 << 20, '\0')));
  std::string archive;
  for (std::uint64_t total = 0; total < tenTimes(limits::unpackedBytes); total += fileMebibytes << 20) {
    archive += gzipped(tarHeader(std::to_string(total), '0', fileMebibytes << 20)) + content;
  }
  expectRefusal(archiveOf(archive), limits::unpackedBytes.name);
}

}  // namespace
}  // namespace skills::test
