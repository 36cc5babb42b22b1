// A plugin that cannot move stays with all that it needs, and the others move.

#include "tests/end-to-end/reconcile/reconcile_fixture.hpp"

namespace skills::test {
namespace {

class ConflictingEdit : public ReconcileTest {
 protected:
  ConflictingEdit() {
    registry.publishAll({{"lib"}, {"other"}, {.name = "top", .dependencies = {{"lib", "^1"}}}});
    given({"add", "top", "other", "-a", "codex"});
    replaceIn(project / ".agents/skills/top/SKILL.md", "version 1.0.0", fmt::format("edited{}", editMark));
    registry.publishAll({{"fresh"},
                         {"other", "2.0.0"},
                         {.name = "top", .version = "2.0.0", .dependencies = {{"fresh", "^1"}}}});
  }

  void expectOnlyTheOtherMoved() const {
    EXPECT_THAT(locked(), ElementsAre("lib 1.0.0", "other 2.0.0", "top 1.0.0"));
    EXPECT_TRUE(isReachable(project / ".agents/skills/lib/SKILL.md"));
    EXPECT_TRUE(cloneGetsTheSameParts(*this));
  }
};

TEST_F(ConflictingEdit, HoldsBackThePluginAndItsDependencyInUpdate) {
  EXPECT_THAT(run({"update"}), Exits(3, "top@acme"));
  expectOnlyTheOtherMoved();
}

TEST_F(ConflictingEdit, HoldsBackThePluginAndItsDependencyInBrowse) {
  if (!TerminalSession::available()) {
    GTEST_SKIP() << "tmux is not installed";
  }
  const TerminalSession terminal(*this, {"browse", "-a", "codex"});
  terminal.waitFor("Search:");
  terminal.press({"Left"});
  terminal.waitFor("Outdated 2");
  terminal.press({"C-a"});
  terminal.waitFor("2 ticked");
  terminal.press({"Enter"});
  terminal.waitFor("Which side?");
  terminal.press({"Enter"});
  terminal.waitFor("Go ahead?");
  terminal.type("y");
  terminal.waitFor("Done.");
  expectOnlyTheOtherMoved();
}

class DependencyOutOfRange : public ReconcileTest {
 protected:
  /// A marketplace in git offers only its newest version of each plugin.
  std::string pushMarketplace(const std::string& core, const std::string& other) const {
    Files files;
    Json entries = Json::array();
    for (const auto& [name, version] : Files{{"app", "1.0.0"}, {"core", core}, {"other", other}}) {
      Json manifest = {{"name", name}, {"version", version}};
      if (name == "app") {
        manifest["dependencies"].push_back({{"name", "core"}, {"version", "^1"}});
      }
      files[name + "/.claude-plugin/plugin.json"] = prettyJson(manifest);
      files[fmt::format("{0}/skills/{0}/SKILL.md", name)] = skillText(name, version);
      entries.push_back({{"name", name}, {"source", "./" + name}});
    }
    files[".claude-plugin/marketplace.json"] = prettyJson({{"name", "shop"}, {"plugins", entries}});
    return pushed("shop", files);
  }

  std::string installed(const std::string& skill) const {
    return readFile(project / ".agents/skills" / skill / "SKILL.md");
  }
};

TEST_F(DependencyOutOfRange, InAGitMarketplaceHoldsBackOnlyItsDependant) {
  given({"marketplace", "add", pushMarketplace("1.0.0", "1.0.0")});
  given({"add", "app@shop", "other@shop", "-a", "codex"});
  pushMarketplace("2.0.0", "1.1.0");
  EXPECT_THAT(run({"update"}), AnyOf(Succeeds("core"), Exits(3, "core")));
  EXPECT_THAT(installed("other"), HasSubstr("1.1.0"));
  EXPECT_THAT(installed("core"), HasSubstr("1.0.0"));
  EXPECT_TRUE(cloneGetsTheSameParts(*this));
}

TEST_F(DependencyOutOfRange, InARegistryHoldsBackOnlyItsDependant) {
  registry.publishAll({{"core"}, {"other"}, {.name = "app", .dependencies = {{"core", "^1"}}}});
  given({"add", "app", "other", "-a", "codex"});
  registry.publishAll({{"core", "2.0.0"}, {"other", "1.1.0"}}).revoke("core", "1.0.0", "Reads private files");
  EXPECT_THAT(run({"update"}), Exits(3, "core"));
  EXPECT_THAT(locked(), ElementsAre("app 1.0.0", "core 1.0.0", "other 1.1.0"));
}

TEST_F(DependencyOutOfRange, OfARepositorysPluginHoldsBackOnlyThatPlugin) {
  const auto pushApp = [&](const std::string& range) {
    const Json needs = Json::array({{{"name", "core"}, {"version", range}}});
    return pushed("app",
                  {{".claude-plugin/plugin.json", prettyJson({{"name", "app"}, {"dependencies", needs}})},
                   {"skills/app/SKILL.md", skillText("app", "Needs " + range)}});
  };
  registry.publishAll({{"core"}, {"other"}});
  given({"add", "core@^1", "other", pushApp("^1"), "-a", "codex", "-y"});
  registry.publishAll({{"core", "2.0.0"}, {"other", "1.1.0"}});
  pushApp("^2");
  EXPECT_THAT(run({"update"}), Exits(3, "core"));
  EXPECT_THAT(installed("other"), HasSubstr("1.1.0"));
  EXPECT_THAT(installed("app"), HasSubstr("Needs ^1"));
  EXPECT_TRUE(cloneGetsTheSameParts(*this));
}

}  // namespace
}  // namespace skills::test
