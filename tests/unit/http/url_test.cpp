#include "support/http/url.hpp"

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

TEST(Url, GivesEachPartAsItWasWritten) {
  const Url url =
      Url::parse("Git+SSH://me:p@[w]%40@[::1]:22/a b//é%2F[x]/../100%/?q=[1]&v=%41#r@s#t").value();
  EXPECT_EQ(url.scheme, "git+ssh");
  EXPECT_EQ(url.userInfo, "me:p@[w]%40");
  EXPECT_EQ(url.host, "[::1]:22");
  EXPECT_EQ(url.hostName(), "[::1]");
  EXPECT_EQ(url.path, "/a b//é%2F[x]/../100%/");
  EXPECT_EQ(url.parameter("v"), "A");
  EXPECT_EQ(url.fragment, "r@s#t");
  for (const char* text : {"file:///srv/r", "https://a.test", "https://a.test/", "http://10.0.0.1:80//x//"}) {
    EXPECT_EQ(Url::parse(text).value().resource(), text);
  }
}

TEST(Url, EndsTheHostInOnePlaceForEveryCaller) {
  for (const char* text : {"https://a.test#@b.test/", "https://a.test?@b.test/", "https://a.test/@b.test/"}) {
    EXPECT_EQ(Url::parse(text).value().host, "a.test") << text;
    EXPECT_EQ(Url::parseHttp(text).value().host, "a.test") << text;
  }
}

TEST(Url, RefusesWhatHasNoClearHost) {
  for (const char* text :
       {"a.test/x", "//a.test/", "https:a.test", "https://a.test\\b.test/", "https://a%2etest/",
        "https://me:p#w@a.test/", "https://[x]/", "https://[v1.x]/"}) {
    EXPECT_FALSE(Url::parse(text)) << text;
  }
  EXPECT_FALSE(Url::parse("https://a.test/" + std::string(1'000'000, 'x')));
}

TEST(Url, IsNormalisedForARequest) {
  EXPECT_EQ(Url::parseHttp("HTTPS://A.test:443/a/./b/../c d//e?x[]=|").value().resource(),
            "https://a.test/a/c%20d//e?x[]=|");
}

}  // namespace
}  // namespace skills
