#include <fmt/format.h>

#include <set>

#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {
namespace {

using ::testing::HasSubstr;

/// The kinds in a report, each once and in order.
std::string kindsIn(const Json& issues) {
  std::set<std::string> kinds;
  for (const Json& issue : issues) {
    kinds.insert(issue.at("kind").get<std::string>());
  }
  return join({kinds.begin(), kinds.end()}, " ");
}

void expectReport(const Sandbox& sandbox, const std::string& findings, const std::string& notices) {
  const Outcome outcome = sandbox.run({"doctor", "--json"});
  EXPECT_THAT(outcome, Exits(findings.empty() ? 0 : 3));
  EXPECT_EQ(kindsIn(outcome.json().at("findings")), findings) << outcome;
  EXPECT_EQ(kindsIn(outcome.json().at("notices")), notices) << outcome;
}

/// Files that we did not install, from the sandbox's root.
struct Case {
  Files files;
  std::string findings;
  std::string notices;
};

void expectReports(const std::vector<Case>& cases) {
  for (const Case& each : cases) {
    SCOPED_TRACE(::testing::PrintToString(each.files).substr(0, 400));
    Sandbox sandbox;
    sandbox.environment.variables["SET"] = "1";
    Files files = each.files;
    for (auto& [path, text] : files) {
      text = replaceAll(text, "PROJECT", sandbox.project.string());
    }
    writeFiles(sandbox.root, files);
    expectReport(sandbox, each.findings, each.notices);
  }
}

std::string skillA() {
  return skillText("a");
}

TEST(DoctorOnOthersFiles, Links) {
  expectReports({
      {{}, "", ""},
      {{{"project/.agents/skills/a/SKILL.md", skillA()},
        {"project/.claude/skills/a", "-> ../../.agents/skills/a"}},
       "",
       ""},
      {{{"project/.claude/skills/a", "-> ../../.agents/skills/a"}}, "dangling-link", ""},
      {{{"home/.claude/skills", "-> ../dotfiles/skills"}}, "dangling-link", ""},
      {{{"home/.goose", "-> nowhere"}, {"project/.goose/skills/a/SKILL.md", "-> gone.md"}},
       "dangling-link",
       ""},
      {{{"project/.claude/skills/a", "../../.agents/skills/a"}}, "link-turned-text", ""},
      {{{"project/.claude/skills", "../.agents/skills"}}, "link-turned-text", ""},
      {{{"project/.claude/skills/a/SKILL.md", "../../../a.md"}}, "link-turned-text", ""},
      {{{"project/.claude/skills/README.md", "See docs/skills.md\n"},
        {"project/.claude/skills/.gitkeep", ""}},
       "",
       ""},
  });
}

TEST(DoctorOnOthersFiles, Copies) {
  const std::string one = "project/.agents/skills/a/SKILL.md";
  const std::string two = "project/.claude/skills/a/SKILL.md";
  expectReports({
      {{{one, skillA()}, {two, skillA()}}, "", ""},
      {{{one, skillA()}, {two, replaceAll(skillA(), "\n", "\r\n")}}, "", ""},
      {{{one, skillA()}, {two, skillText("a", "Other.\n")}}, "copies-differ", ""},
      {{{one, skillA()}, {two, skillA()}, {"project/.claude/skills/a/more.md", "x"}}, "copies-differ", ""},
      {{{one, skillA()}, {"project/skills/a/SKILL.md", skillText("a", "The source, ahead.\n")}}, "", ""},
      {{{two, skillA()}, {"home/.claude/skills/a/SKILL.md", skillText("a", "Other.\n")}}, "", "shadowed"},
      {{{two, skillA()}, {"home/.claude/skills/b/SKILL.md", skillText("b")}}, "", ""},
      {{{two, skillA()}, {"home/.claude/commands/a.md", "Go.\n"}}, "", "shadowed"},
      {{{two, skillA()}, {"home/.claude/commands/b.md", "Go.\n"}}, "", ""},
  });
}

TEST(DoctorOnOthersFiles, Loading) {
  const std::string colon = "---\nname: a\ndescription: Use when: x\n---\nGo.\n";
  const auto many = [](int count) {
    Files files;
    for (int index = 0; index < count; ++index) {
      files[fmt::format("home/.claude/skills/s{}/SKILL.md", index)] =
          fmt::format("---\nname: s{}\ndescription: {}\n---\nGo.\n", index, std::string(900, 'x'));
    }
    return files;
  };
  expectReports({
      {{{"project/.agents/skills/a/SKILL.md", "\xEF\xBB\xBF" + skillA()}}, "unloadable", ""},
      {{{"project/.claude/skills/a/SKILL.md", "\xEF\xBB\xBF" + skillA()}}, "", ""},
      {{{"project/.claude/skills/a/SKILL.md", colon}}, "", ""},
      {{{"project/.claude/skills/a/SKILL.md", colon}, {"home/.copilot/config.json", "{}"}}, "unloadable", ""},
      {{{"home/.claude/skills/a/skill.md", skillA()}}, "unloadable", ""},
      {{{"project/.claude/skills/a/SKILL.md", skillText("a", "Read [this](references/x.md).\n")}},
       "",
       "dead-reference"},
      {{{"project/.claude/skills/a/SKILL.md",
         skillText(
             "a",
             "[x](my%20notes.md#top), [y](https://example.com/y.md), [z](url)\n```\n[w](gone.md)\n```\n")},
        {"project/.claude/skills/a/my notes.md", ""}},
       "",
       ""},
      {many(27), "", "over-budget"},
      {many(25), "", ""},
  });
}

TEST(DoctorOnOthersFiles, Servers) {
  const auto running = [](const std::string& entry) { return R"({"mcpServers": {"s": )" + entry + "}}"; };
  const std::string sound = running(R"({"command": "sh"})");
  const std::string codex = "[mcp_servers.s]\ncommand = 'sh'\n";
  expectReports({
      {{{"home/.claude.json", sound}}, "", ""},
      {{{"home/.claude.json", running(R"({"command": "no-such-program"})")}}, "missing-program", ""},
      {{{"project/opencode.json", R"({"mcp": {"s": {"command": ["./gone.sh"]}}})"}}, "missing-program", ""},
      {{{"project/opencode.json", R"({"mcp": {"s": {"command": ["./gone.sh"], "enabled": false}}})"}},
       "",
       ""},
      {{{"home/.claude.json", running(R"({"command": "sh", "env": {"A": "${UNSET}"}})")}},
       "",
       "unset-variable"},
      {{{"home/.codex/config.toml", codex + "env_vars = ['UNSET']\n"}}, "", "unset-variable"},
      {{{"home/.claude.json", running(R"({"command": "sh", "args": ["${SET}", "${UNSET:-x}"]})")}}, "", ""},
      {{{"project/.mcp.json", sound}}, "", "awaits-approval"},
      {{{"project/.mcp.json", sound}, {"home/.claude/settings.json", R"({"enabledMcpjsonServers": ["s"]})"}},
       "",
       ""},
      {{{"project/.mcp.json", sound},
        {"project/.claude/settings.json", R"({"enabledMcpjsonServers": ["s"]})"}},
       "",
       "awaits-approval"},
      {{{"project/.codex/config.toml", codex}}, "", "awaits-approval"},
      {{{"project/.codex/config.toml", codex},
        {"home/.codex/config.toml", "[projects.'PROJECT']\ntrust_level = 'trusted'\n"}},
       "",
       ""},
      {{{"project/.mcp.json", "{"}}, "unreadable", ""},
      {{{"home/.claude.json", R"({"mcpServers": {"a": 1, "b": {"command": []}, "c": {"command": {}}}})"}},
       "",
       ""},
  });
}

class Doctor : public SandboxTest {
 protected:
  Doctor() {
    writeFiles(kit, {{".claude-plugin/plugin.json", R"({"name": "kit"})"},
                     {".mcp.json", R"({"s": {"command": "sh"}})"},
                     {"commands/go.md", "Go.\n"},
                     {"skills/a/SKILL.md", skillA()},
                     {"skills/b/SKILL.md", skillText("b")}});
  }

  /// Installs, then takes the source and the cache away.
  void install(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"add", kit, "-y"});
    ASSERT_THAT(run(arguments), Succeeds());
    removeTree(kit);
    removeTree(environment.cacheFolder());
  }

  const Path kit = root / "kit";
};

TEST_F(Doctor, RestoresWhatIsMissingInOneTransaction) {
  ASSERT_THAT(run({"add", kit, "-y", "--mcp", "s", "-a", "opencode"}), Succeeds());
  install({"-s", "*", "-a", "claude-code", "codex"});
  expectReport(*this, "", "");
  const Files healthy = readFiles(project);
  for (const char* path :
       {".claude/skills/a", ".agents/skills/b/SKILL.md", ".claude/commands", "opencode.json"}) {
    removeTree(project / path);
  }
  const Files broken = readFiles(project);
  EXPECT_EQ(run({"doctor", "--json"}).json().at("findings").size(), 4);
  expectReport(*this, "missing", "");
  EXPECT_THAT(run({"doctor", "--fix", "--dry-run"}), Exits(3));
  EXPECT_EQ(readFiles(project), broken);
  EXPECT_THAT(run({"doctor", "--fix"}), Succeeds("No findings"));
  EXPECT_EQ(readFiles(project), healthy);
  ASSERT_THAT(run({"undo", "-y"}), Succeeds());
  EXPECT_EQ(readFiles(project), broken);
}

TEST_F(Doctor, RestoresGlobalLinks) {
  install({"-g", "-a", "claude-code", "codex"});
  const Files healthy = readFiles(home / ".codex");
  removeTree(home / ".claude/skills/a");
  expectReport(*this, "dangling-link missing", "");
  EXPECT_THAT(run({"doctor", "--fix"}), Succeeds());
  removeTree(home / ".codex/skills/b");
  writeFiles(home, {{".codex/skills/b", "Not even a path.\n"}});
  expectReport(*this, "link-turned-text", "");
  EXPECT_THAT(runIn(root, {"doctor", "--fix"}), Succeeds("Backup"));
  EXPECT_EQ(readFiles(home / ".codex"), healthy);
}

TEST_F(Doctor, KeepsEditsUnlessForced) {
  install({"-a", "claude-code", "codex"});
  const std::string edited = skillText("a", "Mine.\n");
  writeFiles(project, {{".claude/skills/a/SKILL.md", edited}, {".agents/skills/a/SKILL.md", edited}});
  expectReport(*this, "", "edited");
  writeFiles(project, {{".agents/skills/a/SKILL.md", skillA()}, {".claude/commands/go.md", "Mine.\n"}});
  removeTree(project / ".agents/skills/b/SKILL.md");
  expectReport(*this, "copies-differ missing", "edited");
  EXPECT_THAT(run({"doctor", "--fix"}), Exits(3, "--force"));
  expectReport(*this, "copies-differ", "edited");
  EXPECT_EQ(readFile(project / ".claude/skills/a/SKILL.md"), edited);
  EXPECT_EQ(readFile(project / ".claude/commands/go.md"), "Mine.\n");
  EXPECT_THAT(run({"doctor", "--force"}), Exits(2, "--fix"));
  EXPECT_THAT(run({"doctor", "--fix", "--force"}), Succeeds("Backup"));
  expectReport(*this, "", "");
}

TEST_F(Doctor, LeavesWhatIsNotOurs) {
  const Files theirs{{".claude/skills/a", "-> nowhere"}};
  writeFiles(project, theirs);
  EXPECT_THAT(run({"doctor", "--fix"}), Exits(3, "nothing to restore"));
  EXPECT_EQ(readFiles(project), theirs);
}

TEST_F(Doctor, NamesTheAgentTheReasonAndTheWinner) {
  writeFiles(root, {{"project/.agents/skills/a/SKILL.md", "\xEF\xBB\xBF" + skillA()},
                    {"project/.claude/skills/b/SKILL.md", skillText("b")},
                    {"home/.claude/skills/b/SKILL.md", skillText("b")}});
  EXPECT_THAT(run({"doctor"}).out, ::testing::Not(HasSubstr("codex"))) << "it is not in use";
  writeFiles(home, {{".codex/config.toml", ""}});
  const std::string report = run({"doctor"}).out;
  EXPECT_THAT(report, HasSubstr("codex will not load it: it starts with a byte order mark"));
  EXPECT_THAT(report, HasSubstr("in claude-code, ~/.claude/skills/b has the same name and wins"));
}

TEST_F(Doctor, ReportsARevokedReleaseAndDoesNotRestoreIt) {
  RegistryBuilder registry(*this);
  registry.publish({.name = "pdf"}).serve();
  registry.addTo(*this);
  ASSERT_THAT(run({"add", "pdf", "-y", "-a", "claude-code", "codex"}), Succeeds());
  expectReport(*this, "", "");
  EXPECT_THAT(run({"doctor", "--offline"}), Succeeds("revocation-unknown"));
  registry.revoke("pdf", "1.0.0", "leaks tokens");
  expectReport(*this, "revoked", "");
  removeTree(project / ".claude");
  EXPECT_THAT(run({"doctor", "--fix", "--offline"}), Exits(3, "leaks tokens"));
  EXPECT_FALSE(statusOf(project / ".claude").exists());
}

}  // namespace
}  // namespace skills::test
