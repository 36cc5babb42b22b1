#include "registry-schema/version.hpp"

#include <gtest/gtest.h>

#include "registry-schema/skill_name.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Version versionOf(std::string_view text) {
  return Version::parse(text).value_or(Version{.build = "unparsable"});
}

TEST(Version, OrdersAsSemanticVersioningSays) {
  const auto ascending = split(
      "0.9.9 1.0.0-2 1.0.0-11 1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0-beta 1.0.0-beta.2 "
      "1.0.0-beta.11 "
      "1.0.0-rc.1 1.0.0 1.0.1 1.9.0 1.10.0 2.0.0",
      ' ');
  for (std::size_t index = 1; index < ascending.size(); ++index) {
    EXPECT_TRUE(versionOf(ascending[index - 1]) < versionOf(ascending[index])) << ascending[index];
    EXPECT_EQ(versionOf(ascending[index]).text(), ascending[index]);
  }
  EXPECT_TRUE(versionOf("v1.0.0+a") == versionOf("1.0.0+b"));
  EXPECT_EQ(versionOf("v1.0.0-a-b+c.01").text(), "1.0.0-a-b+c.01");
}

TEST(Version, RefusesWhatIsNoVersion) {
  for (const char* text : {"", "1", "1.2", "1.2.x", "1.2.3.4", "01.2.3", "1.2.3-", "1.2.3-01", "1.2.3-a..b",
                           "1.2.3+", "1.2.3-\xC3\xA9", " 1.2.3", "-1.2.3", "99999999999999999999.0.0"}) {
    EXPECT_FALSE(Version::parse(text)) << text;
  }
}

TEST(VersionRange, MatchesAsNpmDoes) {
  struct Case {
    const char* range;
    const char* inside;
    const char* outside;
  };
  for (const Case& each : std::initializer_list<Case>{
           {"", "0.0.0 9.9.9", "1.0.0-a"},
           {"*", "0.0.0 9.9.9", "1.0.0-a"},
           {"=v1.2.3", "1.2.3 1.2.3+b", "1.2.4 1.2.3-a"},
           {"1.2", "1.2.0 1.2.9", "1.1.9 1.3.0 1.3.0-0"},
           {"1.x", "1.0.0 1.9.0", "2.0.0"},
           {"^1.2", "1.2.0 1.9.9", "1.1.9 2.0.0 2.0.0-0 1.5.0-a"},
           {"^0.6.1", "0.6.1 0.6.9", "0.6.0 0.7.0"},
           {"^0.0.3", "0.0.3", "0.0.4"},
           {"^0.0", "0.0.0 0.0.9", "0.1.0"},
           {"^0", "0.0.1 0.9.0", "1.0.0"},
           {"~1.2.3", "1.2.3 1.2.9", "1.2.2 1.3.0"},
           {"~> 1", "1.0.0 1.9.0", "2.0.0"},
           {">1.2", "1.3.0", "1.2.9 1.3.0-a"},
           {">1.2.3", "1.2.4", "1.2.3"},
           {"<=1.2", "1.2.9", "1.3.0"},
           {"<1.2", "1.1.9", "1.2.0 1.2.0-a"},
           {">= 1 <2 || 3.x", "1.0.0 3.4.0", "2.0.0 4.0.0"},
           {"1.2 - 2.3", "1.2.0 2.3.9", "1.1.0 2.4.0"},
           {"1.2.3 - 2.3.4", "2.3.4", "2.3.5"},
           {"^1.2.3-beta.2", "1.2.3-beta.2 1.2.3-beta.10 1.2.3 1.4.0", "1.2.3-beta.1 1.2.4-beta.2"},
       }) {
    const VersionRange range = VersionRange::require(each.range);
    for (const std::string_view version : split(each.inside, ' ')) {
      EXPECT_TRUE(range.matches(versionOf(version))) << each.range << " " << version;
    }
    for (const std::string_view version : split(each.outside, ' ')) {
      EXPECT_FALSE(range.matches(versionOf(version))) << each.range << " " << version;
    }
  }
}

TEST(VersionRange, KnowsWhenItIsOneVersion) {
  EXPECT_TRUE(VersionRange::require("1.2.3").exact() == versionOf("1.2.3"));
  for (const char* text : {"", "1.2", "^1.2.3", "1.2.3 || 1.2.4"}) {
    EXPECT_FALSE(VersionRange::require(text).exact()) << text;
  }
}

TEST(VersionRange, RefusesWhatIsNoRange) {
  for (const char* text : {"latest", "^", ">=", "1 | 2", "1 -", "1,2", "^^1", "1.2-beta"}) {
    EXPECT_THROW(VersionRange::require(text), Error) << text;
  }
}

TEST(SkillName, SlugsAsThePeerDoes) {
  for (const auto& [name, folder] :
       std::initializer_list<std::pair<const char*, const char*>>{{"Beta Skill", "beta-skill"},
                                                                  {"plugin:skill", "plugin-skill"},
                                                                  {"../../etc/x", "etc-x"},
                                                                  {"--rf", "rf"},
                                                                  {"a--b_c.d.", "a-b_c.d"},
                                                                  {"café au lait", "caf-au-lait"},
                                                                  {"日本語", ""},
                                                                  {"..", ""}}) {
    const auto slug = SkillName::slug(name);
    EXPECT_EQ(slug ? slug->text() : "", folder);
  }
}

TEST(SkillName, TakesAnySafeFolder) {
  EXPECT_TRUE(SkillName::parse("日本語"));
  for (const char* folder :
       {"", ".", "..", ".git", "-rf", "a/b", "a\\b", "a\nb", "a\x1b[31m", "a ", "\xFF"}) {
    EXPECT_FALSE(SkillName::parse(folder)) << folder;
  }
}

}  // namespace
}  // namespace skills
