#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/http/http.hpp"

namespace skills {
namespace {

TEST(HttpUrl, ResolvesReferencesAsABrowserDoes) {
  const std::vector<std::pair<std::string, std::optional<std::string>>> cases{
      {"g", "https://a.test/b/c/g"},
      {"./g/", "https://a.test/b/c/g/"},
      {"/g?x=1#top", "https://a.test/g?x=1"},
      {"../../../g", "https://a.test/g"},
      {"..", "https://a.test/b/"},
      {"?y", "https://a.test/b/c/d?y"},
      {"", "https://a.test/b/c/d?q"},
      {"//Other.test:443", "https://other.test/"},
      {"HTTP://[::1]:8080/a b/é%20", "http://[::1]:8080/a%20b/%C3%A9%20"},
      {"file:///etc/passwd", std::nullopt},
      {"javascript:alert(1)", std::nullopt},
      {"/a\r\nHost: other.test", std::nullopt},
      {"http://a.test\\@other.test/", std::nullopt},
      {"http://a.test:99999/", std::nullopt},
      {"http:///path", std::nullopt},
  };
  for (const auto& [reference, expected] : cases) {
    EXPECT_EQ(resolveUrl("https://user:secret@a.test/b/c/d?q", reference), expected) << reference;
  }
}

TEST(HttpUrl, AnOriginIsSchemeHostAndPort) {
  EXPECT_TRUE(isSameOrigin("https://A.test/x", "https://user@a.test:443/y"));
  for (const char* other : {"http://a.test/", "https://a.test:444/", "https://a.test.other.test/",
                            "https://a.test@other.test/", "https://other.test#@a.test/", "a.test"}) {
    EXPECT_FALSE(isSameOrigin("https://a.test/", other)) << other;
  }
}

TEST(HttpUrl, DisplayLeavesOutSecrets) {
  EXPECT_EQ(displayUrl("https://me:secret@a.test/x?token=secret#secret"), "https://a.test/x");
  EXPECT_EQ(displayUrl("https://me:se/cr#et@a.test/x"), "https://a.test/x");
  EXPECT_EQ(displayUrl("https://a.test/@scope/x"), "https://a.test/@scope/x");
  EXPECT_EQ(displayUrl("https://a.test/\x1b[31mx"), "https://a.test/x");
}

}  // namespace
}  // namespace skills
