#include "support/files/path.hpp"

#include <filesystem>

#include "support/files/relative_path.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

TEST(Path, AgreesWithTheStandardLibrary) {
  SKIP_ON_WINDOWS("there the standard library has backslashes and other roots");
  const std::vector<std::string> samples{"/",     "/a",   "/a/b.tar.gz", "/a-b", "/a/b/c", "/ab", "a",
                                         "a/.rc", "a/b.", "../x",        "/a/c", "é/ü.md", "a/b"};
  for (const std::string& text : samples) {
    SCOPED_TRACE(text);
    const Path ours = text;
    const std::filesystem::path theirs = text;
    EXPECT_EQ(ours.parent().string(), theirs.parent_path().string());
    EXPECT_EQ(ours.fileName(), theirs.filename().string());
    EXPECT_EQ(ours.stem(), theirs.stem().string());
    EXPECT_EQ(ours.extension(), theirs.extension().string());
    for (const std::string& other : samples) {
      SCOPED_TRACE(other);
      EXPECT_EQ((ours / other).string(), (theirs / other).string());
      EXPECT_EQ((ours / other).normal().string(), (theirs / other).lexically_normal().string());
      EXPECT_EQ(ours.relativeTo(other).string(), theirs.lexically_relative(other).string());
      if (ours.isAbsolute() == Path(other).isAbsolute()) {
        EXPECT_EQ(ours < Path(other), theirs < std::filesystem::path(other));
      }
    }
  }
}

TEST(Path, HasOneSpelling) {
  EXPECT_EQ(Path("/a//b///c").string(), "/a/b/c");
  EXPECT_EQ(Path("/a/./b/../c/").normal().string(), "/a/c");
  EXPECT_EQ(Path("/../a").normal().string(), "/a");
  EXPECT_EQ(Path("a/..").normal().string(), ".");
  EXPECT_EQ(Path("a/../../b").normal().string(), "../b");
}

TEST(Path, IsWithinAFolderOnlyByWholeNames) {
  EXPECT_TRUE(isWithin("/a/b", "/a"));
  EXPECT_TRUE(isWithin("/a", "/a/"));
  EXPECT_TRUE(isWithin("/a", "/"));
  EXPECT_FALSE(isWithin("/ab", "/a"));
  EXPECT_FALSE(isWithin("a", "/"));
  EXPECT_FALSE(isWithin("", "/"));
}

TEST(Path, KnowsWhichNamesWindowsCannotHold) {
  for (const char* name : {"nul", "NUL.txt", "aux.tar.gz", "com1", "a:b", "a?", "dot.", "space "}) {
    EXPECT_NE(windowsNameProblem(name), std::nullopt) << name;
  }
  for (const char* name : {"null.txt", "com", "com10", ".env", "..", "a b", "写作"}) {
    EXPECT_EQ(windowsNameProblem(name), std::nullopt) << name;
  }
}

}  // namespace
}  // namespace skills::test
