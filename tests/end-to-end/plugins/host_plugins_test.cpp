#include "tests/end-to-end/plugins/plugin_fixture.hpp"

namespace skills::test {
namespace {

/// A home as Claude Code's `/plugin install kit@theirs` leaves it.
class InstalledByClaude : public WholePluginTest {
 protected:
  InstalledByClaude() {
    Files files = kitFiles("1.0.0");
    files[".claude-plugin/plugin.json"] = R"({"name": "kit"})";
    files[".claude-plugin/marketplace.json"] =
        R"({"name": "theirs", "plugins": [{"name": "kit", "source": "./"}]})";
    const Path copy = plugins / "cache/theirs/kit/1.0.0";
    writeFiles(copy, files);
    const Json install = {{"scope", "user"}, {"installPath", copy.string()}};
    const Json source = {{"source", "git"}, {"url", pushed("theirs", files)}};
    writeFiles(plugins,
               {{"installed_plugins.json",
                 prettyJson({{"version", 2}, {"plugins", {{"kit@theirs", Json::array({install})}}}})},
                {"known_marketplaces.json", prettyJson({{"theirs", {{"source", source}}}})}});
    enable(true);
  }

  void enable(bool isOn) const {
    replaceFile(home / ".claude/settings.json", prettyJson({{"enabledPlugins", {{"kit@theirs", isOn}}}}));
  }

  const Path plugins = home / ".claude/plugins";
};

TEST_F(InstalledByClaude, IsListedWhileItIsEnabled) {
  EXPECT_THAT(runLine("list -a claude-code --json"), Succeeds("kit:go"));
  enable(false);
  EXPECT_THAT(runLine("list -a claude-code --json").json(), IsEmpty());
}

TEST_F(InstalledByClaude, DuplicatesOurLooseCopyAndBlocksOurWholeOne) {
  const Files before = readFiles(plugins);
  givenLine("add kit -g -a claude-code --layout loose");
  EXPECT_THAT(runLine("doctor"), Succeeds("both loose and from kit@theirs"));
  givenLine("add kit -g --layout plugin");
  enable(false);
  EXPECT_THAT(runLine("doctor"), Exits(3, "claude plugin uninstall kit@theirs"));
  EXPECT_EQ(readFiles(plugins), before);
}

TEST_F(InstalledByClaude, LendsItsMarketplaces) {
  EXPECT_THAT(runLine("marketplace add --from claude-code"), Succeeds("skills add --from claude-code -g"));
  EXPECT_THAT(runLine("add kit@theirs -g -a claude-code"), Succeeds());
}

TEST_F(InstalledByClaude, IsSaidToBeUncountedIfItsRecordsCannotBeRead) {
  replaceFile(plugins / "installed_plugins.json", "{");
  EXPECT_THAT(runLine("list -a claude-code"), Succeeds("is not counted"));
  EXPECT_THAT(runLine("marketplace add --from claude-code"), Not(Succeeds()));
}

}  // namespace
}  // namespace skills::test
