// A marketplace's npm entries get what npm would get.
#include <fmt/format.h>

#include <utility>

#include "mock-registry/server.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "tests/end-to-end/sources/remotes.hpp"

namespace skills::test {
namespace {

class NpmTest : public RemotesTest {
 protected:
  /// Serves @acme/kit from /npm/, and its tarballs from `tarballs`, in which {} stands for the version.
  void publish(mock::Server& host, const Json& tags, const Json& deprecations,
               const std::string& tarballs = "/npm/kit-{}.tgz") {
    Json versions = Json::object();
    for (const auto& [version, reason] : deprecations.items()) {
      if (!archives_.contains(version)) {
        archives_[version] = archiveOf("kit.tar.gz", below("package/skills", skillsNamed({"a"}, version)));
      }
      const std::string path = replaceAll(tarballs, "{}", version);
      host.setReply(path, {.body = archives_.at(version)});
      versions[version] = {{"deprecated", reason}, {"dist", {{"tarball", host.url() + path}}}};
    }
    host.setReply("/npm/@acme/kit", {.body = compactJson({{"dist-tags", tags}, {"versions", versions}})});
  }

  /// Makes the marketplace offer one entry with this source, and adds that.
  Outcome addEntry(Json source) {
    source["source"] = "npm";
    const Json entry{{"name", "kit"}, {"source", source}};
    push("o/shop", {{".claude-plugin/marketplace.json",
                     compactJson({{"name", "shop"}, {"plugins", Json::array({entry})}})}});
    if (std::exchange(hasShop_, true)) {
      run({"remove", "--all"});
      EXPECT_THAT(run({"marketplace", "update"}), Succeeds());
    } else {
      EXPECT_THAT(run({"marketplace", "add", "o/shop"}), Succeeds());
    }
    return add({"kit"});
  }

  static std::string placeOf(const mock::Server& host) { return host.url().substr(5) + "/npm/"; }

  const Path site = folderWith("site", {{"index.html", "<html>"}});
  const Json onlyOne{{"1.0.0", nullptr}};
  const Json latestIsOne{{"latest", "1.0.0"}};

 private:
  std::map<std::string, std::string> archives_;
  bool hasShop_ = false;
};

TEST_F(NpmTest, TheVersionIsTheOneThatNpmPicks) {
  mock::Server host(site);
  replaceFile(home / ".npmrc", "registry=" + host.url() + "/npm\n[other]\nregistry=http://other.invalid\n");
  const Json versions{{"1.0.0", ""},      {"1.1.0", false}, {"1.2.0", "Use 1.1."},
                      {"1.3.0", nullptr}, {"1.4.0", true},  {"2.0.0-rc.1", nullptr}};
  struct Case {
    std::string latest, package, version, picked;
  };
  for (const Case& each : std::vector<Case>{{"1.1.0", "@acme/kit", "^1.0.0", "1.1.0"},
                                            {"1.1.0", "@acme/kit", ">=1.2", "1.3.0"},
                                            {"1.2.0", "@acme/kit", "", "1.3.0"},
                                            {"1.2.0", "@acme/kit", "latest", "1.2.0"},
                                            {"2.0.0-rc.1", "@acme/kit", "*", "2.0.0-rc.1"},
                                            {"1.1.0", "@acme/kit@1.0.0", "", "1.0.0"},
                                            {"1.1.0", "@acme/kit@next", "1.0.0", "2.0.0-rc.1"},
                                            {"1.1.0", "kit", "npm:@acme/kit@~1.0", "1.0.0"},
                                            {"1.1.0", host.url() + "/npm/kit-1.4.0.tgz", "", "1.4.0"}}) {
    SCOPED_TRACE(each.package + " " + each.version);
    publish(host, {{"latest", each.latest}, {"next", "2.0.0-rc.1"}}, versions);
    EXPECT_THAT(addEntry({{"package", each.package}, {"version", each.version}}),
                Succeeds(each.picked == "1.2.0" ? "1.2.0 is deprecated: Use 1.1." : ""));
    EXPECT_EQ(installed(), skillsNamed({"a"}, each.picked));
  }
  EXPECT_THAT(addEntry({{"package", "@acme/kit@^3"}}), Exits(3, "has no version `^3`"));
  EXPECT_THAT(addEntry({{"package", "absent"}}), Exits(1, "check the package's name"));
  EXPECT_THAT(addEntry({{"package", "github:acme/kit"}}), Exits(3, "neither the name of an npm package"));
}

TEST_F(NpmTest, EveryWayToStateALoginSignsIn) {
  mock::Server host(site, {.login = "bWU6czpjcsOpdA=="});
  publish(host, latestIsOne, onlyOne, "/files/kit-{}.tgz");
  const std::string registry = "@acme:registry=" + host.url() + "/npm/\n";
  environment.variables["PLACE"] = placeOf(host);
  environment.variables["PASSWORD"] = "czpjcsOpdA==";
  replaceFile(home / "global", placeOf(host) + ":_auth=bWU6czpjcsOpdA==\n");
  for (const std::string& lines :
       {registry + fmt::format("{0}:username=me\n{0}:_password=\"czpjcsOpdA==\"\n", placeOf(host)),
        registry + "${PLACE}:_authToken=${UNSET?}\n${PLACE}:username=me\n${PLACE}:_password=${PASSWORD}\n",
        registry + "globalconfig=~/global\n", replaceAll(registry, "://", "://me:s%3Acr%C3%A9t@")}) {
    SCOPED_TRACE(lines);
    replaceFile(home / ".npmrc", lines);
    EXPECT_THAT(addEntry({{"package", "@acme/kit"}}), Succeeds());
    EXPECT_EQ(restored(false), skillsNamed({"a"}, "1.0.0"));
  }
  replaceFile(home / ".npmrc", registry + placeOf(host) + ":_authToken=${UNSET}\n");
  EXPECT_THAT(addEntry({{"package", "@acme/kit"}}), Exits(1, "set any variable that it names"));
}

TEST_F(NpmTest, ATokenReachesTheTarballsOfItsHostAndNoOthers) {
  mock::Server host(site, {.token = "secret"});
  environment.variables["NPM_CONFIG_" + placeOf(host) + ":_authToken"] = "secret";
  const Json source{{"package", "@acme/kit"}, {"registry", host.url() + "/npm"}};
  for (const char* tarballs : {"/projects/7/kit-{}.tgz", "/download/@acme/kit/{}/0a1b"}) {
    publish(host, latestIsOne, onlyOne, tarballs);
    EXPECT_THAT(addEntry(source), Succeeds()) << tarballs;
    EXPECT_EQ(restored(false), skillsNamed({"a"}, "1.0.0"));
  }
  EXPECT_THAT(add({host.url() + "/projects/7/kit-1.0.0.tgz"}), Exits(1, "401")) << "it is no npm entry";

  mock::Server other(site);
  publish(other, latestIsOne, onlyOne);
  host.setReply(
      "/npm/@acme/kit",
      {.body = compactJson(
           {{"versions", {{"1.0.0", {{"dist", {{"tarball", other.url() + "/npm/kit-1.0.0.tgz"}}}}}}}})});
  EXPECT_THAT(addEntry(source), Succeeds());
  ASSERT_EQ(other.requests().size(), 1U);
  EXPECT_FALSE(other.requests().front().headers.contains("authorization"));
}

}  // namespace
}  // namespace skills::test
