// A mistyped key never allows more than the right one would.

#include "tests/end-to-end/reconcile/reconcile_fixture.hpp"

namespace skills::test {
namespace {

struct Typo : Named {
  /// Applied to the sound file as a JSON patch.
  std::string patch;
  /// What the error must name: the key, and the suggestion.
  Words named;
};

Typo added(const std::string& name, const std::string& path, const std::string& value, const Words& named) {
  return {{name}, fmt::format(R"([{{"op": "add", "path": "{}", "value": {}}}])", path, value), named};
}

Typo renamed(const std::string& name, const std::string& parent, const std::string& from,
             const std::string& to) {
  // The suggestion is quoted, as a key such as "skills" stands in most messages anyway.
  return {{name},
          fmt::format(R"([{{"op": "move", "from": "{0}/{1}", "path": "{0}/{2}"}}])", parent, from, to),
          {to, "`" + from + "`"}};
}

class Typos : public ReconcileTest {
 protected:
  Typos() {
    registry.publishAll(
        {{"kit", "1.0.0", {{"skills/a/SKILL.md", skillText("a")}, {"skills/b/SKILL.md", skillText("b")}}},
         {"other"}});
    given({"add", "kit@^1", "-s", "a", "-a", "codex"});
  }

  static void make(const Typo& typo, const Path& file) {
    editJson(file, [&](Json& document) { document = document.patch(Json::parse(typo.patch)); });
  }

  void expectRefusal(const Typo& typo, const Words& command) const {
    const Files before = readFiles(project);
    const Outcome outcome = run(command);
    EXPECT_NE(outcome.exitCode, 0) << command[0] << ": " << outcome;
    for (const std::string& word : typo.named) {
      EXPECT_THAT(outcome.err, HasSubstr(word)) << command[0];
    }
    EXPECT_EQ(readFiles(project), before) << command[0];
  }
};

class ManifestTypos : public Typos, public ::testing::WithParamInterface<Typo> {};

TEST_P(ManifestTypos, AreNamedAndNothingIsInstalledOrRemoved) {
  make(GetParam(), project / "skills.json");
  for (const Words& command : {Words{"install"}, {"update"}, {"add", "other", "-a", "codex"}}) {
    expectRefusal(GetParam(), command);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Each, ManifestTypos,
    ::testing::Values(
        added("CapitalPolicy", "/Policy", R"({"allowedSources": []})", {"Policy", "`policy`"}),
        added("Policies", "/policies", R"({"allowedSources": []})", {"policies", "`policy`"}),
        added("SignedOnlyAtTheTop", "/signedOnly", "true", {"signedOnly", "policy"}),
        added("AllowedSourcesAtTheTop", "/allowedSources", "[]", {"allowedSources", "policy"}),
        added("RuleInAPlugin", "/plugins/kit@acme/minimumReleaseAge", R"("7d")",
              {"minimumReleaseAge", "policy"}),
        added("SkillsAtTheTop", "/skills", R"(["a"])", {"skills", "plugin"}),
        added("NullAllowedSources", "/policy", R"({"allowedSources": null})", {"allowedSources"}),
        added("NullSignedOnly", "/policy", R"({"signedOnly": null})", {"signedOnly"}),
        added("NullReleaseAge", "/policy", R"({"minimumReleaseAge": null})", {"minimumReleaseAge"}),
        renamed("Plugin", "", "plugins", "plugin"), renamed("Marketplace", "", "marketplaces", "marketplace"),
        renamed("Skill", "/plugins/kit@acme", "skills", "skill"),
        renamed("Verison", "/plugins/kit@acme", "version", "verison"),
        renamed("Runtime", "", "runtimes", "runtime"),
        renamed("Fingerprnt", "/marketplaces/acme", "fingerprint", "fingerprnt")),
    byName);

TEST_F(Typos, ANullRuleInTheMachinesPolicyIsNamed) {
  imposePolicy({{"allowedSources", nullptr}});
  expectRefusal({.named = {"allowedSources"}}, {"add", "other", "-a", "codex"});
}

TEST_F(Typos, ARuleInTheConfigIsNamed) {
  const Typo typo = added("", "/signedOnly", "true", {"signedOnly", "policy"});
  make(typo, environment.configFolder() / "config.json");
  expectRefusal(typo, {"add", folderWith("local", {{"SKILL.md", skillText("local")}}), "-a", "codex"});
}

TEST_F(Typos, AMistypedSettingDoesNotSendWordsToThePublicDirectory) {
  mock::Server directory(root / "directory");
  environment.variables["SKILLS_API_URL"] = directory.url();
  make(added("", "/publicDirectroy", "false", {}), environment.configFolder() / "config.json");
  EXPECT_THAT(run({"find", "kit"}).err, AllOf(HasSubstr("publicDirectroy"), HasSubstr("`publicDirectory`")));
  EXPECT_EQ(directory.requests().size(), 0U);
}

TEST_F(Typos, OtherUnknownKeysAreKept) {
  const Path config = environment.configFolder() / "config.json";
  for (const char* path : {"/description", "/plugins/kit@acme/comment"}) {
    make(added("", path, R"("Ours")", {}), project / "skills.json");
  }
  make(added("", "/comment", R"("Ours")", {}), config);
  EXPECT_THAT(run({"add", "kit", "-s", "b"}), Succeeds());
  EXPECT_THAT(run({"config", "set", "cacheSize", "2GB"}), Succeeds());
  const Json manifest = readJson(project / "skills.json");
  EXPECT_EQ(manifest["description"], "Ours");
  EXPECT_EQ(manifest["plugins"]["kit@acme"]["comment"], "Ours");
  EXPECT_EQ(readJson(config)["comment"], "Ours");
}

}  // namespace
}  // namespace skills::test
