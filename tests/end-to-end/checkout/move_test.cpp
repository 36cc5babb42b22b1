#include "tests/end-to-end/checkout/checkout_fixture.hpp"
#include "tests/harness/terminal_session.hpp"

namespace skills::test {
namespace {

/// As `/plugin` leaves a machine: `guard` and the disabled `idle` for the user, `team` for the project, and
/// `mine` for this user in the project.
class MoveFromClaude : public CheckoutTest {
 protected:
  MoveFromClaude() {
    Files files;
    Json entries = Json::array();
    Json installs;
    for (const auto& [name, scope] : {std::pair<std::string, std::string>{"guard", "user"},
                                      {"idle", "user"},
                                      {"team", "project"},
                                      {"mine", "local"}}) {
      const Files own = name == "guard" ? guardFiles("1")
                                        : Files{{".claude-plugin/plugin.json", prettyJson({{"name", name}})},
                                                {"commands/go.md", skillText("go")}};
      for (const auto& [path, text] : own) {
        files[name + "/" + path] = text;
      }
      writeFiles(plugins / "cache" / name, own);
      entries.push_back({{"name", name}, {"source", "./" + name}});
      installs[name + "@theirs"] = Json::array({{{"scope", scope},
                                                 {"installPath", (plugins / "cache" / name).string()},
                                                 {"projectPath", project.string()}}});
    }
    files[".claude-plugin/marketplace.json"] = prettyJson({{"name", "theirs"}, {"plugins", entries}});
    const Json source = {{"source", "git"}, {"url", pushed("theirs", files)}};
    writeFiles(plugins, {{"installed_plugins.json", prettyJson({{"version", 2}, {"plugins", installs}})},
                         {"known_marketplaces.json", prettyJson({{"theirs", {{"source", source}}}})},
                         {"data/guard-theirs/notes", "Kept.\n"}});
    writeFiles(
        root,
        {{"home/.claude/settings.json", R"({"enabledPlugins": {"guard@theirs": true, "idle@theirs": false},
                          "pluginConfigs": {"guard@theirs": {"options": {"level": 2}}}})"},
         {"project/.claude/settings.json",
          R"({"enabledPlugins": {"team@theirs": true, "idle@theirs": true}})"},
         {"project/.claude/settings.local.json", R"({"enabledPlugins": {"mine@theirs": true}})"}});
  }

  const Path plugins = home / ".claude/plugins";
};

TEST_F(MoveFromClaude, KeepsScopesLayoutsSwitchesAndOptions) {
  const Outcome outcome = runLine("add --from claude-code --hooks --mcp *");
  ASSERT_THAT(outcome, Succeeds());
  EXPECT_THAT(splitLines(outcome.out).back(), HasSubstr("claude plugin uninstall"));
  EXPECT_THAT(outcome.out, HasSubstr("uninstall mine@theirs --scope local"));
  EXPECT_EQ(marks(), first);
  const Json settings = readJson(home / ".claude/settings.json");
  EXPECT_EQ(settings["enabledPlugins"].value("idle@skills-dir", true), false);
  EXPECT_EQ(readJson(project / ".claude/settings.json")["enabledPlugins"]["idle@skills-dir"], true);
  EXPECT_EQ(settings["pluginConfigs"].value("guard@skills-dir", Json()),
            settings["pluginConfigs"]["guard@theirs"]);
  EXPECT_EQ(readFile(plugins / "data/guard-skills-dir/notes"), "Kept.\n");
  EXPECT_TRUE(has(".claude/skills/team/commands/go.md") && has(".claude/skills/mine/commands/go.md"));
  EXPECT_THAT(readFile(project / "skills.json"), AllOf(HasSubstr("team@theirs"), Not(HasSubstr("mine"))));
  EXPECT_THAT(runLine("marketplace list"), Succeeds("theirs"));
}

TEST_F(MoveFromClaude, AgreesToNothingByItself) {
  EXPECT_THAT(runLine("add --from claude-code -y"), Succeeds("--hooks --mcp '*'"));
  EXPECT_THAT(marks(), IsEmpty());
}

TEST_F(MoveFromClaude, AsksOnceForAllThatRuns) {
  if (!TerminalSession::available()) {
    GTEST_SKIP() << "tmux is not installed";
  }
  const TerminalSession terminal(*this, {"add", "--from", "claude-code"}, {140, 50});
  EXPECT_THAT(terminal.waitFor("Set them all up?"), AllOf(HasSubstr("run.sh"), HasSubstr("serve.sh")));
  terminal.type("s\n");
  terminal.waitFor("echo server-1");
  terminal.type("y\n");
  EXPECT_THAT(terminal.finish(), Succeeds());
  EXPECT_EQ(marks(), first);
}

TEST_F(MoveFromClaude, ChangesNothingIfOnePluginCannotMove) {
  editJson(plugins / "installed_plugins.json",
           [](Json& records) { records["plugins"]["gone@theirs"] = records["plugins"]["team@theirs"]; });
  const auto state = [&] {
    return std::tuple(readFiles(home / ".claude"), readFiles(environment.configFolder()), readFiles(project));
  };
  const auto before = state();
  EXPECT_THAT(runLine("add --from claude-code"), Exits(3, "--except gone@theirs"));
  EXPECT_THAT(runLine("add --from claude-code --except gone@theirs --dry-run"), Succeeds("Add guard@theirs"));
  EXPECT_EQ(state(), before);
}

}  // namespace
}  // namespace skills::test
