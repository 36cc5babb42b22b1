#include "cache/archive.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "support/error.hpp"
#include "support/files/gzip.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

using ::testing::HasSubstr;

struct Member {
  std::string path;
  std::string content;  ///< Of a link in a tar, its target.
  char type = '0';
  unsigned mode = 0100644;
  std::optional<std::uint64_t> statedSize;
};

/// Writes whatever it is told to, as no tar program would.
std::string tarOf(const std::vector<Member>& members) {
  std::string tar;
  for (const Member& member : members) {
    const bool isLink = member.type == '1' || member.type == '2';
    std::string header(512, '\0');
    const auto put = [&](std::size_t offset, const std::string& field) {
      header.replace(offset, field.size(), field);
    };
    put(0, member.path);
    put(100, fmt::format("{:07o}", member.mode & 07777U));
    put(124, fmt::format("{:011o}", member.statedSize.value_or(isLink ? 0 : member.content.size())));
    put(148, std::string(8, ' ') + member.type + (isLink ? member.content : ""));
    put(257, "ustar  ");
    put(148,
        fmt::format("{:07o}", std::accumulate(header.begin(), header.end(), 0U,
                                              [](unsigned sum, unsigned char byte) { return sum + byte; })));
    tar += header + (isLink ? "" : member.content);
    tar.resize((tar.size() + 511) / 512 * 512);
  }
  return tar + std::string(1024, '\0');
}

std::string littleEndian(std::uint64_t value, int bytes) {
  std::string text;
  for (; bytes > 0; --bytes, value >>= 8U) {
    text += static_cast<char>(value & 0xFFU);
  }
  return text;
}

/// An uncompressed zip, made on Unix, with names marked as UTF-8.
std::string zipOf(const std::vector<Member>& members) {
  std::string zip;
  std::string directory;
  for (const auto& [path, content, type, mode, statedSize] : members) {
    const std::string common =
        littleEndian(20, 2) + littleEndian(0x800, 2) + littleEndian(0, 6) +
        littleEndian(crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size()), 4) +
        littleEndian(content.size(), 4) + littleEndian(statedSize.value_or(content.size()), 4) +
        littleEndian(path.size(), 4);
    directory += fmt::format("PK\1\2\x14\3{}{}{}{}{}", common, littleEndian(0, 6),
                             littleEndian(mode << 16U, 4), littleEndian(zip.size(), 4), path);
    zip += fmt::format("PK\3\4{}{}{}", common, path, content);
  }
  return zip + directory + "PK\5\6" + littleEndian(0, 4) + littleEndian(members.size(), 2) +
         littleEndian(members.size(), 2) + littleEndian(directory.size(), 4) + littleEndian(zip.size(), 6);
}

std::string gzipOf(const std::string& bytes) {
  std::string compressed;
  GzipWriter writer([&](std::string_view chunk) { compressed += chunk; });
  writer.write(bytes);
  writer.finish();
  return compressed;
}

FileTree treeOf(const Files& files) {
  FileTree tree;
  for (const auto& [path, content] : files) {
    const bool executable = path.ends_with('*');
    tree[RelativePath::require(path.substr(0, path.size() - (executable ? 1 : 0)))] = {Blob(content),
                                                                                       executable};
  }
  return tree;
}

class Archives : public SandboxTest {
 protected:
  Files unpack(const std::string& archive, decltype(&unpackArchive) open = unpackArchive) {
    Files files;
    collect(*open(Blob(archive), spool, "test.tgz"), {}, files);
    return files;
  }

  std::string refusalOf(const std::string& archive) {
    try {
      unpack(archive, unpackDownload);
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ExitCode::Unverified);
      EXPECT_THAT(error.what(), HasSubstr("test.tgz"));
      return error.what();
    }
    return "accepted";
  }

  Spool spool{root / "spool"};
  const Files awkwardFiles{{"SKILL.md", "text"},
                           {"empty", ""},
                           {"scripts/run*", "#!/bin/sh\n"},
                           {"binary", std::string("\0\xFF\r\n", 4)},
                           {"block", std::string(512, 'x')},
                           {"日本語/cafe\u0301.md", "decomposed"},
                           {std::string(100, 'n'), "fits exactly"},
                           {std::string(200, 'a') + "/e\u0301" + std::string(200, 'b'), "long"}};

 private:
  static void collect(SourceTree& tree, const RelativePath& folder, Files& files) {
    tree.requireSafe(folder);
    for (const SourceEntry& entry : tree.list(folder)) {
      const RelativePath path = folder / entry.name;
      if (entry.kind == SourceEntry::Kind::Folder) {
        collect(tree, path, files);
      } else if (entry.kind == SourceEntry::Kind::Link) {
        files[path.text()] = "-> " + tree.linkTarget(path);
      } else {
        const TreeFile file = tree.read(path);
        files[path.text() + (file.executable ? "*" : "")] = file.content.bytes();
      }
    }
  }
};

TEST_F(Archives, PackedFilesComeBackExactly) {
  const Files large{{"large", randomHex(200'000)}, {"zeros", std::string(12 << 20, '\0')}};
  for (const Files& files : {awkwardFiles, large, Files()}) {
    const FileTree tree = treeOf(files);
    EXPECT_TRUE(unpackFiles(packTree(tree, spool), spool, "test") == tree);
  }
}

TEST_F(Archives, PackingDependsOnlyOnTheFiles) {
  const FileTree tree = treeOf({{"SKILL.md", "text"}, {"run*", "code"}});
  const Blob packed = packTree(tree, spool);
  EXPECT_EQ(toHex(packed.bytes().substr(0, 10)), "1f8b08000000000000ff");
  GzipReader tar(packed, limits::unpackedBytes, "test");
  EXPECT_EQ(Digest::of(tar.next()).hex(), "8dfbdb7a9f248c982d6e6e8ddf417b0e93c1d1ca01251b035e02cef66177c465");

  // The same bytes, read from a file in pieces and not from memory.
  const std::string content = randomHex(200'000) + std::string(5 << 20, 'x');
  Spool::Writer writer(spool);
  for (int copy = 0; copy < 2; ++copy) {
    writer.write(content);
  }
  const FileTree spooled{{RelativePath::require("a"), {writer.finish()}}};
  EXPECT_EQ(packTree(spooled, spool).digest(), packTree(treeOf({{"a", content + content}}), spool).digest());
}

TEST_F(Archives, TheTarProgramAndWeReadEachOther) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  writeFiles(root, {{"ours.tar.gz", packTree(treeOf(awkwardFiles), spool).bytes()}, {"out/", ""}});
  ASSERT_THAT(execute(root / "out", {"tar", "xzf", "../ours.tar.gz"}), Succeeds());
  EXPECT_EQ(readFiles(root / "out"), awkwardFiles);

  const Files theirs{{"é/" + std::string(150, 'x'), "long"}, {"run*", "code"}, {"link", "-> run"}};
  for (const char* flag : {"--format=gnu", "--format=pax", "--gzip"}) {
    ASSERT_THAT(execute(folderWith("in", theirs), {"tar", flag, "-cf", "../theirs", "."}), Succeeds());
    EXPECT_EQ(unpack(readFile(root / "theirs")), theirs) << flag;
  }
}

TEST_F(Archives, ReadsWhatGitExportsWithItsModes) {
  SKIP_WITHOUT_SYMBOLIC_LINKS();
  const Files files{{"中文/SKILL.md", std::string(5000, 'a')}, {"run*", "code"}, {"link", "-> run"}};
  writeFiles(project, files);
  git(project, {"add", "."});
  git(project, {"commit", "-m", "Add"});
  for (const char* format : {"--format=zip", "--format=tar"}) {
    git(project, {"archive", format, "--prefix=top/", "-o", "../export", "HEAD"});
    EXPECT_EQ(unpack(readFile(root / "export"), unpackDownload), files) << format;
  }
}

TEST_F(Archives, StripsOnlyALoneTopFolder) {
  EXPECT_EQ(unpack(zipOf({{"top/a", "1"}, {"__MACOSX/top/._a", "2"}}), unpackDownload), (Files{{"a", "1"}}));
  EXPECT_EQ(unpack(zipOf({{"top/a", "1"}, {"topmost", "2"}}), unpackDownload),
            (Files{{"top/a", "1"}, {"topmost", "2"}}));
  EXPECT_EQ(unpack(zipOf({{"SKILL.md", "1"}}), unpackDownload), (Files{{"SKILL.md", "1"}}));
}

TEST_F(Archives, KeepsOnlyTheExecutableBitAndCopiesHardLinks) {
  const FileTree files =
      unpackFiles(Blob(tarOf({{"run", "code", '0', 06777}, {"again", "./run", '1'}})), spool, "test");
  writeTree(files, root / "out");
  EXPECT_EQ(readFiles(root / "out"), asOnDisk({{"again*", "code"}, {"run*", "code"}}));
  EXPECT_EQ(statusOf(root / "out/run").mode & 07000U, 0);
}

TEST_F(Archives, RefusesUnsafeEntries) {
  const std::vector<std::pair<std::vector<Member>, std::string>> cases{
      {{{"/etc/file"}}, "is absolute"},
      {{{"C:/file"}}, "is absolute"},
      {{{"a/../../file"}}, "leaves the archive"},
      {{{"..\\file"}}, "leaves the archive"},
      {{{"a\x1b[2Jb"}}, "a character that no path may"},
      {{{"link", "/etc", '2', 0120777}}, "link that leaves"},
      {{{"top/file"}, {"top/link", "../other", '2', 0120777}}, "link that leaves"},
      {{{"link", ".", '2', 0120777}, {"link/file"}}, "below a file or a link"},
      {{{"file"}, {"./file"}}, "is there twice"},
      {{{"Read.md"}, {"read.md"}}, "collides with `Read.md`"},
      {{{"docs/a"}, {"Docs/b"}}, "collides with"},
      {{{"É"}, {"e\u0301"}}, "collides"},
      {{{"null", "", '3', 0020666}}, "is a device"},
      {{{"file", "", '0', 0100644, 10 * limits::fileBytes.value}}, "size of a file"},
  };
  for (const auto& [members, problem] : cases) {
    EXPECT_THAT(refusalOf(gzipOf(tarOf(members))), HasSubstr(problem));
    EXPECT_THAT(refusalOf(zipOf(members)), HasSubstr(problem));
  }
  EXPECT_THAT(refusalOf(tarOf({{"copy", "../../etc/passwd", '1'}})), HasSubstr("hard link"));
  EXPECT_THAT(refusalOf(tarOf({{"pipe", "", '6'}})), HasSubstr("a pipe"));
  EXPECT_THAT(refusalOf(tarOf({{"bad\xFF"}})), HasSubstr("a character that no path may"));
  EXPECT_THROW(unpackFiles(Blob(tarOf({{"a"}, {"b", "a", '2'}})), spool, "test"), Error);
}

TEST_F(Archives, NamesThatClashAreAllowedOnlyInOurOwnCopies) {
  const FileTree tree = treeOf({{"README.md", "1"}, {"readme.md", "2"}});
  EXPECT_THROW(requireUnpackable(tree, "test"), Error);
  EXPECT_TRUE(unpackFiles(packTree(tree, spool), spool, "test", NameClashes::Allow) == tree);
}

TEST_F(Archives, RefusesDamage) {
  const std::vector<Member> members{{"file", randomHex(2000)}};
  const auto changed = [](std::string bytes, std::size_t offset) {
    bytes[offset] ^= 1;
    return bytes;
  };
  const std::string packed = gzipOf(tarOf(members));
  for (const std::string& damaged :
       {changed(packed, packed.size() - 6), packed.substr(0, packed.size() - 4), packed.substr(0, 100),
        gzipOf(packed), changed(tarOf(members), 3), tarOf(members).substr(0, 2000),
        changed(zipOf(members), 500), zipOf(members).substr(0, 3000),
        zipOf({{"file", "longer than it says", '0', 0100644, 2}}), gzipOf("text"), gzipOf(""),
        std::string("<html>"), std::string()}) {
    EXPECT_NE(refusalOf(damaged), "accepted") << toHex(damaged.substr(0, 20));
  }
}

TEST_F(Archives, NamesTheLimitThatIsPassed) {
  std::vector<Member> many;
  std::vector<Member> copies{{"file", std::string(1 << 20, 'x')}};
  std::vector<Member> deepFolders;
  for (std::uint64_t number = 0; number <= limits::archiveEntries.value; ++number) {
    many.push_back({std::to_string(number)});
    if (number < 5000) {
      copies.push_back({std::to_string(number), "file", '1'});
      deepFolders.push_back({fmt::format("{}/a/b/c/d/e/f/g/h/i/j/k", number)});
    }
  }
  std::string deep;
  for (int level = 0; level < 320; ++level) {
    deep += "a/";
  }
  EXPECT_THAT(refusalOf(zipOf(many)), HasSubstr("entries in an archive"));
  EXPECT_THAT(refusalOf(tarOf(deepFolders)), HasSubstr("entries in an archive"));
  EXPECT_THAT(refusalOf(tarOf(copies)), HasSubstr("unpacked size"));
  EXPECT_THAT(refusalOf(zipOf({{deep + "file"}})), HasSubstr("folders in a path"));
  EXPECT_THAT(refusalOf(zipOf({{std::string(10'240, 'a')}})), HasSubstr("length of a path"));
  EXPECT_THAT(refusalOf(zipOf(std::vector<Member>(2800, {std::string(60'000, 'a')}))),
              HasSubstr("archive's headers"));

  std::string zerosAfterTheEnd = gzipOf(tarOf({{"file"}}));
  const std::string megabyte = gzipOf(std::string(1 << 20, '\0'));
  for (int count = 0; count < 5120; ++count) {
    zerosAfterTheEnd += megabyte;
  }
  EXPECT_THAT(refusalOf(zerosAfterTheEnd), HasSubstr("unpacked size"));
}

TEST_F(Archives, AreToldByContent) {
  EXPECT_TRUE(looksLikeArchive(Blob(zipOf({}))));
  EXPECT_TRUE(looksLikeArchive(Blob(tarOf({{"a"}}))));
  EXPECT_FALSE(looksLikeArchive(Blob(skillText("pdf"))));
  EXPECT_FALSE(looksLikeArchive(Blob(std::string(256, ' ') + "mustard")));
}

}  // namespace
}  // namespace skills::test
