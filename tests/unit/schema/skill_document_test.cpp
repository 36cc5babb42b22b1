#include "registry-schema/skill_document.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "registry-schema/skill_edits.hpp"
#include "support/error.hpp"

namespace skills {
namespace {

using Kind = FrontmatterProblem::Kind;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string fenced(const std::string& block) {
  return "---\n" + block + "---\nBody\n";
}

std::string asUtf16(std::string_view ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char letter : ascii) {
    bytes += {letter, '\0'};
  }
  return bytes;
}

FileTree treeWith(const std::string& name, const std::string& text) {
  return {{RelativePath::require(name), {Blob(text)}}};
}

std::string mended(const std::string& text) {
  FileTree files = treeWith("SKILL.md", text);
  const bool reported = !mendSkill(files).empty();
  std::string result = files.begin()->second.content.bytes();
  EXPECT_EQ(reported, result != text);
  return result;
}

TEST(SkillDocument, ReadsEachStyleOfScalar) {
  for (const auto& [yaml, description] : std::initializer_list<std::pair<std::string, std::string>>{
           {"one\n  two", "one two"},
           {R"("caf\u00e9: x")", "café: x"},
           {"'it''s'", "it's"},
           {">-\n  one\n  two\n\n  three", "one two\nthree"},
           {"|\n  one\n  # two\n  ---", "one\n# two\n---"},
           {"1.10", "1.10"},
           {"C# and F#", "C# and F#"}}) {
    const std::string text = fenced("name: a\ndescription: " + yaml + "\n");
    const SkillDocument document = parseSkillDocument(text);
    EXPECT_EQ(document.description(), description);
    EXPECT_TRUE(document.problems.empty()) << yaml;
    EXPECT_EQ(document.body, "Body\n");
    EXPECT_EQ(mended(text), text);
  }
}

TEST(SkillDocument, KeepsLinesAndStyles) {
  const SkillDocument document = parseSkillDocument(
      fenced("# note\nname: a\ntags: [x, y]\nmetadata:\n  internal: true\n  list:\n  - k: v\n"));
  EXPECT_EQ(document.frontmatter.find("tags")->line, 4U);
  EXPECT_EQ(document.frontmatter.find("tags")->style, YamlNode::Style::Flow);
  EXPECT_EQ(document.frontmatter.findPath({"metadata", "list"})->children.at(0).textAt("k"), "v");
  EXPECT_EQ(document.bodyLine, 10U);
  EXPECT_TRUE(document.isInternal());
  EXPECT_FALSE(parseSkillDocument(fenced("metadata:\n  internal: \"true\"\n")).isInternal());
}

TEST(SkillDocument, TakesAnUnquotedValueAsTextAndMendsIt) {
  for (const std::string value :
       {"Use when: x", "[a] [b]", "@scope/x", "**/*.ts", "*bold* text", "`code` first", R"("say "hi" now")",
        "[ray[data], x]", "'it's'", "ends in:", "a\\b: c", "\"never closed"}) {
    const std::string text = fenced("name: a\nhint: " + value + "\n\n# kept\ndescription:   d  \n");
    const SkillDocument document = parseSkillDocument(text);
    EXPECT_EQ(document.frontmatter.textAt("hint"), value);
    EXPECT_EQ(document.description(), "d");
    ASSERT_EQ(document.problems.size(), 1U) << value;
    EXPECT_EQ(document.problems[0].kind, Kind::UnquotedValue);
    EXPECT_EQ(document.problems[0].line, 3U);
    EXPECT_EQ(mended(text),
              fenced("name: a\nhint: " + yamlScalar(value) + "\n\n# kept\ndescription:   d  \n"));
    const SkillDocument after = parseSkillDocument(mended(text));
    EXPECT_TRUE(after.problems.empty()) << value;
    EXPECT_EQ(after.frontmatter.textAt("hint"), value);
  }
}

TEST(SkillDocument, MendsOnlyTheValueThatIsBroken) {
  for (const auto& [before, after] : std::initializer_list<std::pair<std::string, std::string>>{
           {"metadata:\n  a: 1\n  b: x: y\n", "metadata:\n  a: 1\n  b: \"x: y\"\n"},
           {"globs:\n- a\n- **/b\nname: a\n", "globs:\n- a\n- \"**/b\"\nname: a\n"},
           {"description: one: a\n  two\n", "description: \"one: a two\"\n"},
           {"description: one\ntwo more\n", "description: \"one two more\"\n"},
           {"description: a: b\r\nname: a\r\n", "description: \"a: b\"\r\nname: a\r\n"},
           {"name: a\ndescription:tight\n", "name: a\ndescription: tight\n"}}) {
    EXPECT_EQ(mended(fenced(before)), fenced(after));
  }
}

TEST(SkillDocument, MendsHowTheFileWasSaved) {
  const std::string clean = fenced("name: a\ndescription: d\n");
  for (const auto& [saved, kind] : std::initializer_list<std::pair<std::string, Kind>>{
           {"\xEF\xBB\xBF" + clean, Kind::Encoding},
           {asUtf16(clean), Kind::Encoding},
           {replaceAll(clean, "\n", "\r"), Kind::Encoding},
           {"\n \n" + clean, Kind::BlankLines},
           {replaceAll(clean, "---", "--- \t"), Kind::FenceSpaces}}) {
    const SkillDocument document = parseSkillDocument(saved);
    EXPECT_EQ(document.description(), "d");
    EXPECT_NE(document.findProblem(kind), nullptr) << saved;
    EXPECT_EQ(mended(saved), clean);
  }
  EXPECT_EQ(mended(clean + "caf\xE9 \x93x\x94"), clean + "caf\xE9 \x93x\x94");
  EXPECT_EQ(mended(replaceAll(clean, "\n", "\r\n")), replaceAll(clean, "\n", "\r\n"));

  FileTree files = treeWith("skill.md", clean);
  EXPECT_THAT(mendSkill(files), ElementsAre("renamed skill.md to SKILL.md"));
  EXPECT_EQ(files, treeWith("SKILL.md", clean));
}

TEST(SkillDocument, SaysWhyThereIsNoFrontmatter) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {"", "empty"},
           {"# Title\n" + fenced("name: a\n"), "`# Title`"},
           {"{\\rtf1 ---", "RTF"},
           {"---", "closes"},
           {"---\nname: a\n", "closes"},
           {fenced("- a\n"), "key: value"},
           {fenced("a: " + std::string(30'000, '[') + "\n"), "YAML nesting"},
           {fenced("a: " + std::string(200'000, 'x') + "\n"), "limit"}}) {
    const SkillDocument document = parseSkillDocument(text);
    EXPECT_FALSE(document.hasFrontmatter) << cause;
    EXPECT_THAT(document.problems.at(0).message, HasSubstr(cause));
    EXPECT_EQ(mended(text), text);
  }
}

TEST(SkillDocument, ReportsWhatItCannotMendAndReadsTheRest) {
  for (const auto& [block, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {"a: &x [1]\nb: *x\n", "aliases"},
           {"name: other\n", "repeated"},
           {"metadata:\n  a: 1\n  a: 2\n", "repeated"},
           {"metadata:\n\ta: 1\n", "`metadata` cannot be read"},
           {"<<<<<<< HEAD\n", "<<<<<<<"},
           {"description: fix issue #12 now\n", "comment"}}) {
    const std::string text = fenced("name: a\n" + block);
    const SkillDocument document = parseSkillDocument(text);
    EXPECT_EQ(document.name(), "a");
    EXPECT_THAT(document.problems.at(0).message, HasSubstr(cause));
    EXPECT_EQ(mended(text), text);
  }
}

TEST(SkillEdits, ChangeOneKeyAndKeepEveryOtherByte) {
  const std::string text =
      "---\r\n# c\r\nname: >-\r\n  old\r\n\r\nmetadata:\r\n  name: x\r\n---\r\nname: body";
  EXPECT_EQ(withFrontmatterKey(text, "name", "new"), replaceAll(text, ">-\r\n  old", "new"));
  const std::string added = withFrontmatterKey(text, "manual", "true");
  EXPECT_EQ(added, replaceAll(text, "x\r\n", "x\r\nmanual: true\r\n"));
  EXPECT_EQ(withoutFrontmatterKey(added, "manual"), text);
  EXPECT_EQ(withFrontmatterKey(fenced("  'name': a\n"), "b", "c"), fenced("  'name': a\n  b: c\n"));
  EXPECT_EQ(withFrontmatterKey(fenced(""), "b", "c"), fenced("b: c\n"));
  EXPECT_THROW(withFrontmatterKey("Body", "name", "a"), Error);
  EXPECT_THROW(withFrontmatterKey(fenced("{name: a}\n"), "name", "b"), Error);
}

TEST(Yaml, WritesScalarsThatReadBack) {
  for (const char* text :
       {"plain", "123", "true", "no", "", "a: b", "a\nb", "\x1b[0m", "\"\\", "日本語", "\u2028"}) {
    const YamlResult parsed = parseYaml("key: " + yamlScalar(text));
    ASSERT_FALSE(parsed.fault) << text;
    EXPECT_TRUE(parsed.root.find("key")->isString()) << text;
    EXPECT_EQ(parsed.root.textAt("key"), text);
  }
}

}  // namespace
}  // namespace skills
