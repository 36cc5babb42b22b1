#include <gmock/gmock.h>

#include "client/installer/merge/merge.hpp"
#include "client/workspace/policy.hpp"

namespace skills {
namespace {

TEST(SourcePattern, MatchesAPlaceAndWhatLiesBelowIt) {
  EXPECT_TRUE(matchesSourcePattern("https://git.example.com/acme", "https://git.example.com/acme/tools.git"));
  EXPECT_TRUE(
      matchesSourcePattern("https://git.example.com/acme/tools", "https://git.example.com/acme/tools.git"));
  EXPECT_TRUE(matchesSourcePattern("https://*.example.com/", "https://skills.example.com/registry"));
  EXPECT_TRUE(matchesSourcePattern("git@git.example.com:acme/*", "git@git.example.com:acme/tools.git"));
  EXPECT_TRUE(matchesSourcePattern("starter", "starter"));
}

TEST(SourcePattern, IsNotFooledByALookalike) {
  for (const char* location :
       {"https://a.example.com.evil.test/acme", "https://evil.test/.example.com/acme",
        "https://evil.test#.example.com/acme", "https://evil.test?.example.com/acme",
        "https://a.example.com/acme-evil", "https://a.example.com/acme/../evil",
        "https://a.example.com/acme/%2e%2e/evil", "http://a.example.com/acme", "https://a.example.com"}) {
    EXPECT_FALSE(matchesSourcePattern("https://*.example.com/acme", location)) << location;
  }
}

TEST(MergeMarkers, GiveBothSidesWithoutTheAncestor) {
  const auto sides = splitConflict(
      "a\r\n<<<<<<< HEAD\r\nours\r\n||||||| base\r\nold\r\n=======\r\ntheirs\r\n>>>>>>> b\r\nz");
  ASSERT_TRUE(sides);
  EXPECT_EQ(sides->ours, "a\nours\nz\n");
  EXPECT_EQ(sides->theirs, "a\ntheirs\nz\n");
}

TEST(MergeMarkers, CountOnlyWhenWhole) {
  EXPECT_FALSE(splitConflict("<<<<<<< HEAD\nours\n=======\ntheirs\n"));
  EXPECT_FALSE(splitConflict("\"note\": \"<<<<<<< is text here\"\n"));
}

}  // namespace
}  // namespace skills
