#include "support/text/text.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/digest.hpp"
#include "support/files/relative_path.hpp"
#include "support/text/glob.hpp"
#include "support/text/variables.hpp"
#include "support/time.hpp"

namespace skills {
namespace {

using namespace std::literals;
using ::testing::ElementsAre;
using Pairs = std::vector<std::pair<std::string_view, std::string_view>>;

TEST(Text, SplitsAndTrims) {
  EXPECT_THAT(split("a,,b,", ','), ElementsAre("a", "", "b", ""));
  EXPECT_THAT(splitLines("a\r\n\nb\n"), ElementsAre("a", "", "b"));
  EXPECT_THAT(splitLines(""), ElementsAre());
  EXPECT_EQ(trim(" \t a b\r\n"), "a b");
  EXPECT_EQ(trim(" \n"), "");
  EXPECT_EQ(replaceAll("aaa", "a", "aa"), "aaaaaa");
  EXPECT_EQ(replaceAll("abc", "", "x"), "abc");
}

TEST(Text, ParsesOnlyWholeUnsignedNumbers) {
  EXPECT_EQ(parseUnsigned("18446744073709551615"), UINT64_MAX);
  for (const char* text : {"", "-1", "+1", "1 ", "1x", "18446744073709551616"}) {
    EXPECT_FALSE(parseUnsigned(text)) << text;
  }
}

TEST(Text, RefusesMalformedUtf8) {
  EXPECT_TRUE(isValidUtf8("é漢😀\uFFFD"));
  for (const char* text :
       {"\x80", "\xC0\xAF", "\xE0\x80\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82"}) {
    EXPECT_FALSE(isValidUtf8(text)) << toHex(text);
  }
  EXPECT_EQ(countCodePoints("é漢😀\xFF"), 4);
}

TEST(Text, DecodesWhatEditorsSave) {
  const std::vector<std::tuple<std::string_view, std::string_view, Encoding>> cases{
      {"é\r\n", "é\r\n", Encoding::Utf8},
      {"\xEF\xBB\xBFx", "x", Encoding::Utf8WithBom},
      {"\xFF\xFEx\0\x3D\xD8\0\xDE"sv, "x😀", Encoding::Utf16},
      {"\xFE\xFF\0x\xD8\x3D"sv, "x\uFFFD", Encoding::Utf16},
      {"{\0}\0"sv, "{\0}\0"sv, Encoding::Utf8},
      {"\xFF\xFE\0\0x\0\0\0"sv, "x", Encoding::Utf32},
      {"\xFF\xFE\0\xDCx\0y"sv, "\uFFFDx", Encoding::Utf16},
      {"\0\0\xFE\xFF\0\x01\xF6\0\0\x11\0\0\xFF\xFF\xFF\xFF\0\0\xD8\x3D\0\0\xDE\0"sv,
       "😀\uFFFD\uFFFD\uFFFD\uFFFD", Encoding::Utf32},
      {"\xFE\xFF\xD8\x3D\xDB\xFF\xDF\xFF"sv, "\uFFFD\U0010FFFF", Encoding::Utf16},
      {"\xFF\xFE", "", Encoding::Utf16},
      {"é \xE9 \x81", "é \xE9 \x81", Encoding::Unknown},
      {"caf\xE9 \x93x\x94 \x80", "caf\xE9 \x93x\x94 \x80", Encoding::Unknown},
  };
  for (const auto& [bytes, text, encoding] : cases) {
    EXPECT_EQ(decodeText(bytes).utf8, text);
    EXPECT_EQ(decodeText(bytes).encoding, encoding) << text;
  }
}

TEST(Text, PrintableDropsWhatSteersATerminal) {
  for (const auto& [text, safe] : Pairs{{"\x1B[31mred\x1B[0m", "red"},
                                        {"\x1B]0;title\ax", "x"},
                                        {"\x1B]8;;http://x\x1B\\link", "link"},
                                        {"\x1B]unended text", "unended text"},
                                        {"x\x1B", "x"},
                                        {"x\ry\b\x7F\xC2\x9Bz", "xyz"},
                                        {"x\xE2\x80\xAEy\xE2\x80\xAC", "xy"},
                                        {"x\xFFy", "x\uFFFDy"},
                                        {"é\t漢\n👩‍💻", "é\t漢\n👩‍💻"}}) {
    EXPECT_EQ(printable(text), safe);
  }
  EXPECT_EQ(printableLine(" a\r\n\nb\tc\n"), "a b c");
}

TEST(Text, WordsForPeople) {
  EXPECT_EQ(shorten("ééé", 3), "ééé");
  EXPECT_EQ(shorten("éééé", 3), "éé…");
  EXPECT_EQ(shellQuote("a/b@1.2"), "a/b@1.2");
  EXPECT_EQ(shellQuote("it's $x"), "'it'\\''s $x'");
  EXPECT_EQ(shellQuote(""), "''");
  EXPECT_THAT((std::vector{countOf(1, "entry"), countOf(2, "entry"), countOf(0, "key"), countOf(2, "match")}),
              ElementsAre("1 entry", "2 entries", "0 keys", "2 matches"));
  EXPECT_THAT((std::vector{formatBytes(1023), formatBytes(1536), formatBytes((1 << 20) - 1)}),
              ElementsAre("1023 B", "1.5 KiB", "1.0 MiB"));
}

TEST(Text, SuggestsOnlyNearNames) {
  EXPECT_EQ(editDistance("codex", "cdoex"), 1);
  EXPECT_EQ(editDistance("kitten", "sitting"), 3);
  EXPECT_EQ(didYouMean("Claude-cod", {"codex", "claude-code"}), "did you mean `claude-code`? ");
  EXPECT_EQ(didYouMean("vim", {"codex", "amp"}), "");
}

TEST(Text, PercentCoding) {
  EXPECT_EQ(percentEncode("a b/é~"), "a%20b%2F%C3%A9~");
  EXPECT_EQ(percentDecode("a%20b%2f%zz%4"), "a b/%zz%4");
  EXPECT_EQ(percentDecode("%41"), "A");
}

TEST(Digest, MatchesTheStandardAndParsesBack) {
  const Digest digest = Digest::of("abc");
  EXPECT_EQ(digest.text(), "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(Digest::parse(digest.text()), digest);
  EXPECT_EQ(Digest::parse(digest.hex()), digest);
  EXPECT_FALSE(Digest::parse(digest.hex().substr(2)));
  EXPECT_FALSE(Digest::parse("g" + digest.hex().substr(1)));
  EXPECT_EQ(randomHex(300).size(), 600);
  EXPECT_NE(randomHex(16), randomHex(16));
}

TEST(RelativePath, CannotLeaveItsFolder) {
  EXPECT_EQ(RelativePath::require("./a//b/./é/").text(), "a/b/é");
  for (const std::string_view text :
       {"/a"sv, ".."sv, "a/../b"sv, "a\\b"sv, "a\nb"sv, "a\0b"sv, "\xFF"sv, "\xC2\x9B"sv}) {
    EXPECT_FALSE(RelativePath::parse(text)) << toHex(text);
  }
  const RelativePath folder = RelativePath::require("a/b");
  EXPECT_EQ(folder.resolve("../../c"), RelativePath::require("c"));
  EXPECT_FALSE(folder.resolve("../../../a"));
  EXPECT_FALSE(folder.resolve("/a"));
}

TEST(RelativePath, ComparesWholeParts) {
  const RelativePath path = RelativePath::require("ab/c/d");
  EXPECT_TRUE(path.isWithin(RelativePath::require("ab")));
  EXPECT_FALSE(path.isWithin(RelativePath::require("a")));
  EXPECT_EQ(path.relativeTo(RelativePath::require("ab")).text(), "c/d");
  EXPECT_TRUE(path.relativeTo(path).empty());
  EXPECT_EQ(path.parent() / path.fileName(), path);
  EXPECT_EQ(path.depth(), 3);
  EXPECT_LT(RelativePath::require("z"), RelativePath::require("é"));
}

TEST(Time, ReadsRfc3339) {
  for (const auto& [text, utc] : Pairs{{"2024-02-29T23:59:59Z", "2024-02-29T23:59:59Z"},
                                       {"2026-01-01T00:30:00.123456+01:00", "2025-12-31T23:30:00Z"},
                                       {"1969-12-31t20:00:00-03:30", "1969-12-31T23:30:00Z"}}) {
    EXPECT_EQ(formatTime(parseTime(text).value_or(Time())), utc);
  }
  for (const char* text : {"", "2026-01-01", "2025-02-29T00:00:00Z", "2026-01-01T24:00:00Z",
                           "2026-01-01T00:00:00.Z", "2026-01-01T00:00:00+1", "2026-01-01T00:00:00Zx"}) {
    EXPECT_FALSE(parseTime(text)) << text;
  }
}

TEST(Time, Durations) {
  EXPECT_EQ(parseDuration("36h"), 36h);
  EXPECT_EQ(parseDuration("2w"), 14 * 24h);
  for (const char* text : {"", "d", "5", "-1d", "1.5h", "99999999999999999y"}) {
    EXPECT_FALSE(parseDuration(text)) << text;
  }
  EXPECT_EQ(formatDuration(250h), "10 days");
  EXPECT_EQ(formatDuration(61s), "1 minute");
}

TEST(Glob, HasClassesWhereAWildcardHasOnlyTheStar) {
  EXPECT_TRUE(matchesGlob("v[0-9]?[!a]*", "v1éb/c"));
  EXPECT_FALSE(matchesGlob("[!a]", "a"));
  EXPECT_FALSE(matchesGlob("a", "A"));
  EXPECT_FALSE(matchesGlob("a", "a\0b"sv));
  EXPECT_TRUE(matchesWildcard("[!::1]?*", "[!::1]?x"));
  EXPECT_FALSE(matchesWildcard("a?", "ab"));
  EXPECT_FALSE(matchesWildcard("[ab]", "a"));
  EXPECT_FALSE(matchesGlob("*a*a*a*a*a*a*a*a*a*a*b", std::string(10'000, 'a')));
}

TEST(Variables, ExpandInAPath) {
  const Environment environment{
      .variables = {{"HOME", "/home/me"}, {"USERPROFILE", "/home/me"}, {"SET", "/${X}/"}, {"RELATIVE", "x"}}};
  EXPECT_EQ(expandPath("${SET:-~}/a", environment), "/${X}/a");
  EXPECT_EQ(expandPath("${RELATIVE:-~/.x}/a", environment), "/home/me/.x/a");
  EXPECT_EQ(expandPath("${UNSET:-~}", environment), "/home/me");
  EXPECT_EQ(expandPath("~x/${open", environment), "~x/${open");
  EXPECT_EQ(expandPath("${UNSET}/a", environment), std::nullopt);
}

}  // namespace
}  // namespace skills
