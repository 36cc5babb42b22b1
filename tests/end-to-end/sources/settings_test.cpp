#include <thread>

#include "mock-registry/server.hpp"
#include "support/json/json.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

class ConfigTest : public SandboxTest {
 protected:
  const Path file = environment.configFolder() / "config.json";
};

TEST_F(ConfigTest, SettingsAreSetReadUsedAndUnset) {
  EXPECT_THAT(run({"config", "set", "defaultRuntimes", "windsurf,claude-code"}), Succeeds());
  EXPECT_THAT(run({"config", "set", "cacheSize", "2", "GB"}), Succeeds("2.0 GiB"));
  EXPECT_THAT(run({"config", "set", "publicDirectory", "off", "--dry-run"}), Succeeds("would be false"));
  const Json values = run({"config", "--json"}).json();
  EXPECT_EQ(values["cacheSize"], 2ULL << 30);
  EXPECT_EQ(values["publicDirectory"], true);
  EXPECT_EQ(run({"config", "get", "defaultRuntimes"}).out, "windsurf,claude-code\n");
  ASSERT_THAT(run({"add", "find-skills", "-y"}), Succeeds());
  EXPECT_TRUE(statusOf(project / ".windsurf/skills/find-skills").exists());

  EXPECT_THAT(run({"config", "unset", "defaultRuntimes"}), Succeeds());
  EXPECT_THAT(readFile(file), testing::Not(testing::HasSubstr("defaultRuntimes")));
}

TEST_F(ConfigTest, ABadKeyOrValueChangesNothing) {
  EXPECT_THAT(run({"config", "set", "cachesize", "1"}), Exits(2, "cacheSize"));
  EXPECT_THAT(run({"config", "set", "cacheSize", "1.5GB"}), Exits(2, "whole number"));
  EXPECT_THAT(run({"config", "set", "cacheSize", "99999999999TB"}), Exits(2, "not a size"));
  EXPECT_THAT(run({"config", "set", "publicDirectory", "maybe"}), Exits(2, "true or false"));
  EXPECT_THAT(run({"config", "set", "defaultRuntimes", "claud-code"}), Exits(2, "claude-code"));
  EXPECT_FALSE(statusOf(file).exists());
}

TEST_F(ConfigTest, AnEditedFileKeepsItsKeysItsOrderAndItsLink) {
  writeFiles(root, {{"dotfiles/config.json",
                     "\xEF\xBB\xBF{\r\n\"note\": 1, \"cacheSize\": \"500MB\",\r\n"
                     R"("marketplaces": {"shop": {"why": 2, "source": "../shop"}}})"}});
  writeFiles(file.parent(), {{"config.json", "-> " + (root / "dotfiles/config.json").string()}});
  ASSERT_THAT(run({"config", "set", "publicDirectory", "false"}), Succeeds());
  EXPECT_EQ(compactJson(parseJson(readFile(root / "dotfiles/config.json"), {})),
            R"({"note":1,"cacheSize":"500MB","marketplaces":{"shop":{"why":2,"source":"../shop"}},)"
            R"("formatVersion":1,"publicDirectory":false})");
}

TEST_F(ConfigTest, ADamagedOrNewerFileIsRefusedAndLeftAlone) {
  const std::map<std::string, std::string> cases{
      {"", "empty"},
      {"[]", "object"},
      {"{\n\"cacheSize\": 1,\n}", "comma"},
      {R"({"formatVersion": 2})", "newer"},
      {R"({"publicDirectory": "no"})", "publicDirectory"},
      {R"({"cacheSize": -1})", "cacheSize"},
      {R"({"marketplaces": {"a": {}}})", "source"},
      {R"({"marketplaces": {"a": {"source": "shop"}}})", "source"},
      {R"({"marketplaces": {"a": {"source": "https://me:pw@h.test"}}})", "credential"},
      {R"({"marketplaces": {"a": {"source": "o/r", "fingerprint": "1"}}})", "fingerprint"},
      {R"({"marketplaces": {"a": {"source": "o/r", "fingerPrint": "1"}}})", "did you mean `fingerprint`"},
      {R"({"marketplaces": {"starter": {"source": "o/r"}}})", "starter"}};
  for (const auto& [content, cause] : cases) {
    replaceFile(file, content);
    EXPECT_THAT(run({"config", "set", "cacheSize", "1GB"}),
                testing::AllOf(Exits(1, cause), Exits(1, "config.json")));
    EXPECT_EQ(readFile(file), content);
  }
}

TEST_F(ConfigTest, AMistypedKeyIsRefusedUntilItsSettingIsSetOrUnset) {
  replaceFile(file, R"({"publicDirectroy": false, "cache_size": 1, "note": 1})");
  EXPECT_THAT(run({"search", "audit"}), Exits(1, "did you mean `publicDirectory`"));
  EXPECT_THAT(run({"config", "set", "publicDirectory", "false"}), Succeeds("did you mean `cacheSize`"));
  EXPECT_THAT(run({"config", "unset", "cacheSize"}), Succeeds());
  EXPECT_EQ(compactJson(parseJson(readFile(file), {})),
            R"({"note":1,"formatVersion":1,"publicDirectory":false})");

  replaceFile(file, R"({"signedOnly": true})");
  EXPECT_THAT(run({"search", "audit"}), Exits(1, "belongs in a policy"));
}

TEST_F(ConfigTest, WritersAtOnceLoseNothing) {
  const Path shop =
      folderWith("shop", {{".claude-plugin/marketplace.json", R"({"name": "shop", "plugins": []})"}});
  std::vector<std::jthread> writers(8);
  for (std::size_t index = 0; index < writers.size(); ++index) {
    writers[index] = std::jthread([&, index] {
      EXPECT_THAT(run({"marketplace", "add", shop.string(), "--name", "shop-" + std::to_string(index)}),
                  Succeeds());
    });
  }
  writers.clear();
  EXPECT_EQ(run({"marketplace", "list", "--json"}).json().size(), 9U);
}

class FindTest : public SandboxTest {
 protected:
  FindTest() {
    environment.variables["SKILLS_API_URL"] = directory.url() + "/";
    directory.setReply("/api/search", {.body = R"({"skills": [
        {"id": "o/r/few", "name": "few\u001b[2J", "source": "o/r", "installs": 7}, {"name": 3},
        {"id": "o/r/many", "name": "many", "source": "o/r", "installs": 12345}]})"});
  }

  mock::Server directory{root / "tmp"};
};

TEST_F(FindTest, ShowsOurResultsAndThenTheDirectorys) {
  const Outcome outcome = run({"find", "audit", "a&b", "--owner=ACME"});
  EXPECT_THAT(outcome, Succeeds("asking the public directory at " + directory.url()));
  EXPECT_EQ(directory.requests().at(0).target, "/api/search?q=audit+a%26b&limit=20&owner=acme");
  EXPECT_THAT(outcome.out, testing::ContainsRegex("o/r@many +12.3K installs.*o/r@few +7 installs"));
  EXPECT_THAT(outcome.out, testing::Not(testing::HasSubstr("\x1b")));
  const Json rows = run({"find", "audit", "--json"}).json();
  EXPECT_EQ(rows.front()["name"], "skill-quality-audit");
  EXPECT_EQ(rows.back()["source"], "o/r@few");
}

TEST_F(FindTest, OfflineConfigAndPolicyEachKeepTheWordsHere) {
  EXPECT_THAT(run({"find", "audit", "--offline"}), Succeeds("offline"));
  EXPECT_THAT(run({"find"}), Succeeds("skill-quality-audit"));
  writeFiles(project, {{"skills.json", R"({"formatVersion": 1, "policy": {"publicDirectory": false}})"}});
  EXPECT_THAT(run({"find", "audit"}), Succeeds("policy"));
  ASSERT_THAT(run({"config", "set", "publicDirectory", "false"}), Succeeds());
  EXPECT_THAT(runIn(home, {"find", "audit"}), Succeeds("config"));
  EXPECT_THAT(directory.requests(), testing::IsEmpty());
}

TEST_F(FindTest, AFailureNeverReadsAsNoResult) {
  directory.setReply("/api/search", {.body = "<html>"});
  EXPECT_THAT(run({"find", "zanzibar"}), Exits(1, "public directory"));
  EXPECT_THAT(run({"find", "audit"}), Succeeds("warning: the public directory"));
  directory.setReply("/api/search", {.body = R"({"skills": [{"name": 3}]})"});
  EXPECT_THAT(run({"find", "zanzibar"}), Exits(1, "public directory"));
}

}  // namespace
}  // namespace skills::test
