#include <fmt/format.h>

#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "tests/end-to-end/agents/real_agents.hpp"

namespace skills::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* servers = R"({"mcpServers": {
  "local": {"command": "true", "args": ["--flag"], "env": {"TOKEN": "${TOKEN}", "MODE": "fast"}},
  "remote": {"type": "http", "url": "http://127.0.0.1:9/mcp",
             "headers": {"Authorization": "Bearer ${TOKEN}", "X-Key": "${KEY}", "X-Plain": "1"}},
  "stream": {"type": "sse", "url": "http://127.0.0.1:9/sse"},
  "bundled": {"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/serve.sh"]},
  "relative": {"command": "sh", "args": ["serve.sh", "."], "cwd": "."},
  "inArgument": {"command": "true", "args": ["--key=${KEY}"]},
  "defaulted": {"command": "true", "args": ["${LEVEL:-info}"]},
  "hosted": {"command": "true", "env": {"A": "${user_config.key}"}},
  "reader": {"type": "http", "url": "http://127.0.0.1:9/", "headers": {"X": "{file:notes.txt}"}},
  "empty": {"type": "http", "url": ""}
}})";

class Servers : public SandboxTest {
 protected:
  Servers() {
    environment.variables["TOKEN"] = "hunter2";
    writeFiles(kit, {{".claude-plugin/plugin.json", R"({"name": "kit", "version": "1.0.0"})"},
                     {".mcp.json", servers},
                     {"serve.sh", "touch \"$HOME/started\"\n"},
                     {"skills/a/SKILL.md", skillText("a")},
                     {"commands/git/push.md", "Push.\n"},
                     {"agents/reviewer.md", skillText("reviewer")},
                     {"hooks/hooks.json", R"({"hooks": {}})"}});
  }

  /// `add` of the plugin, with more words.
  Outcome add(const std::string& words) const {
    std::vector<std::string> arguments{"add", kit, "-y"};
    for (const std::string_view word : split(words, ' ')) {
      arguments.emplace_back(word);
    }
    return run(arguments);
  }

  static Json read(const Path& file) { return Json::parse(readFile(file), nullptr, true, true); }

  const Path kit = root / "kit";
};

TEST_F(Servers, EachRuntimeGetsItsOwnShape) {
  struct Case {
    const char* runtime;
    const char* file;
    const char* expected;
  };
  const char* const claudeShape = R"({"mcpServers": {
      "local": {"type": "stdio", "command": "true", "args": ["--flag"], "env": {"TOKEN": "${TOKEN}", "MODE": "fast"}},
      "stream": {"type": "sse", "url": "http://127.0.0.1:9/sse"}}})";
  for (const Case& each :
       std::vector<Case>{{"claude-code", ".claude.json", claudeShape},
                         {"github-copilot", ".copilot/mcp-config.json", claudeShape},
                         {"gemini-cli", ".gemini/settings.json", R"({"mcpServers": {
              "local": {"command": "true", "args": ["--flag"], "env": {"TOKEN": "${TOKEN}", "MODE": "fast"}},
              "stream": {"type": "sse", "url": "http://127.0.0.1:9/sse"}}})"},
                         {"opencode", ".config/opencode/opencode.json", R"({"mcp": {
              "local": {"type": "local", "command": ["true", "--flag"], "environment": {"TOKEN": "{env:TOKEN}", "MODE": "fast"}},
              "stream": {"type": "remote", "url": "http://127.0.0.1:9/sse"}}})"},
                         {"cline", ".cline/data/settings/cline_mcp_settings.json", R"({"mcpServers": {
              "local": {"command": "true", "args": ["--flag"], "env": {"MODE": "fast"}},
              "stream": {"type": "sse", "url": "http://127.0.0.1:9/sse"}}})"},
                         {"amp", ".config/amp/settings.json", R"({"amp.mcpServers": {
              "local": {"command": "true", "args": ["--flag"], "env": {"TOKEN": "${TOKEN}", "MODE": "fast"}},
              "stream": {"url": "http://127.0.0.1:9/sse"}}})"},
                         {"vscode", ".config/Code/User/mcp.json", R"({"servers": {
              "local": {"type": "stdio", "command": "true", "args": ["--flag"], "env": {"TOKEN": "${env:TOKEN}", "MODE": "fast"}},
              "stream": {"type": "sse", "url": "http://127.0.0.1:9/sse"}}})"},
                         {"cursor", ".cursor/mcp.json", R"({"mcpServers": {
              "local": {"type": "stdio", "command": "true", "args": ["--flag"], "env": {"TOKEN": "${env:TOKEN}", "MODE": "fast"}},
              "stream": {"url": "http://127.0.0.1:9/sse"}}})"},
                         {"windsurf", ".codeium/windsurf/mcp_config.json", R"({"mcpServers": {
              "local": {"command": "true", "args": ["--flag"], "env": {"TOKEN": "${env:TOKEN}", "MODE": "fast"}},
              "stream": {"serverUrl": "http://127.0.0.1:9/sse"}}})"},
                         {"devin", ".config/devin/mcp_config.json", R"({"mcpServers": {
              "local": {"command": "true", "args": ["--flag"], "env": {"TOKEN": "${env:TOKEN}", "MODE": "fast"}},
              "stream": {"transport": "sse", "url": "http://127.0.0.1:9/sse"}}})"}}) {
    SCOPED_TRACE(each.runtime);
    ASSERT_THAT(add(fmt::format("-g --mcp local stream -a {}", each.runtime)), Succeeds("true --flag"));
    EXPECT_EQ(read(home / each.file), Json::parse(each.expected));
    ASSERT_THAT(run({"remove", "kit", "-g", "-y"}), Succeeds());
    EXPECT_FALSE(statusOf(home / each.file).exists());
  }
}

TEST_F(Servers, CodexPassesVariablesByName) {
  ASSERT_THAT(add("--mcp local remote -a codex"), Succeeds());
  EXPECT_EQ(readFile(project / ".codex/config.toml"), R"([mcp_servers.local]
command = "true"
args = ["--flag"]
env_vars = ["TOKEN"]
env = { MODE = "fast" }

[mcp_servers.remote]
url = "http://127.0.0.1:9/mcp"
bearer_token_env_var = "TOKEN"
env_http_headers = { X-Key = "KEY" }
http_headers = { X-Plain = "1" }
)");
  EXPECT_THAT(readFile(project / "skills.lock"), Not(HasSubstr("hunter2")));
  EXPECT_FALSE(statusOf(project / ".agents").exists()) << "naming a server installs no skill";
}

TEST_F(Servers, ADefaultStaysOpenOnlyWhereTheRuntimeKnowsDefaults) {
  ASSERT_THAT(add("--mcp defaulted -a claude-code opencode"), Succeeds("opencode knows no defaults"));
  EXPECT_EQ(read(project / ".mcp.json")["mcpServers"]["defaulted"]["args"][0], "${LEVEL:-info}");
  EXPECT_EQ(read(project / "opencode.json")["mcp"]["defaulted"]["command"][1], "info");
}

TEST_F(Servers, WhatCannotBeExpressedIsRefusedForAllRuntimes) {
  for (const auto& [words, cause] : std::vector<std::pair<std::string, std::string>>{
           {"-g --mcp remote -a claude-code cline", "no way to refer to the variable TOKEN"},
           {"--mcp inArgument -a claude-code codex", "no way to refer to the variable KEY"},
           {"--mcp stream -a codex", "SSE"},
           {"--mcp local -a claude-code cline", "no MCP file is known for cline"},
           {"--mcp local -a goose", "no MCP file is known for goose"},

           {"--mcp reader -a opencode", "content of a file"},
           {"--mcp empty -a claude-code", "cannot install the MCP server empty"},
           {"--mcp locl -a claude-code", "did you mean `local`"}}) {
    EXPECT_THAT(add(words), Exits(3, cause)) << words;
    EXPECT_EQ(readFiles(project), Files{}) << words;
    EXPECT_FALSE(statusOf(home / ".claude.json").exists());
  }
}

TEST_F(Servers, AFileThatDoesNotParseIsLeftUntouched) {
  for (const Files& files :
       {Files{{".mcp.json", "{ // comments are not allowed here\n}"}},
        Files{{".codex/config.toml", "model = \n"}}, Files{{".vscode/mcp.json", "[]"}}}) {
    const Path repository = newRepository(fmt::format("with{}", files.begin()->first.size()));
    writeFiles(repository, files);
    EXPECT_THAT(
        runIn(repository, {"add", kit, "-y", "--mcp", "local", "-a", "claude-code", "codex", "vscode"}),
        Exits(3, files.begin()->first));
    EXPECT_EQ(readFiles(repository), files);
  }
}

TEST_F(Servers, SomeoneElsesEntryNeedsForce) {
  const Files theirs{{".mcp.json", R"({"mcpServers": {"local": {"command": "mine"}}})"}};
  writeFiles(project, theirs);
  EXPECT_THAT(add("--mcp local -a claude-code"), Exits(3, "--force"));
  EXPECT_EQ(readFiles(project), theirs);
  EXPECT_THAT(add("--mcp local -a claude-code --force"), Succeeds("Backup"));
  EXPECT_EQ(read(project / ".mcp.json")["mcpServers"]["local"]["command"], "true");
}

TEST_F(Servers, PluginFilesGoWithTheServerThatNeedsThem) {
  ASSERT_THAT(add("--mcp bundled relative -g -a gemini-cli"), Succeeds());
  const Path global = home / ".agents/mcp/kit";
  Json entries = read(home / ".gemini/settings.json")["mcpServers"];
  EXPECT_EQ(entries["bundled"]["args"], Json::array({global / "serve.sh"}));
  EXPECT_EQ(entries["relative"]["args"], Json::array({global / "serve.sh", global}));
  EXPECT_EQ(entries["relative"]["cwd"], global.string());

  writeFiles(kit, {{"serve.sh", "echo \"$PWD $1\"\n"}});
  ASSERT_THAT(add("--mcp bundled relative -a gemini-cli"), Succeeds());
  const Path folder = project / ".agents/mcp/kit";
  const Json entry = read(project / ".gemini/settings.json")["mcpServers"]["relative"];
  std::vector<std::string> command = entry["args"];
  command.insert(command.begin(), entry["command"]);
  EXPECT_EQ(execute(project, command).out, fmt::format("{0} {0}\n", folder.string()));
  EXPECT_EQ(readFiles(folder), readFiles(kit));
  removeTree(kit);
  ASSERT_THAT(run({"remove", "kit", "-y"}), Succeeds());
  EXPECT_EQ(readFiles(project), Files{});
}

TEST_F(Servers, AnUpdateChangesAndDropsServers) {
  ASSERT_THAT(add("--mcp local stream -a claude-code"), Succeeds());
  writeFiles(kit, {{".mcp.json", R"({"local": {"command": "false"}, "new": {"command": "true"}})"}});
  ASSERT_THAT(run({"update", "--mcp", "local"}), Succeeds("false"));
  EXPECT_EQ(read(project / ".mcp.json"),
            Json::parse(R"({"mcpServers": {"local": {"type": "stdio", "command": "false", "args": []}}})"));
}

TEST_F(Servers, ACloneMustAgreeToAServerOfTheLock) {
  ASSERT_THAT(add("--mcp bundled -a claude-code"), Succeeds());
  const Path clone = newRepository("clone");
  writeFiles(clone, {{"skills.json", readFile(project / "skills.json")},
                     {"skills.lock", readFile(project / "skills.lock")}});
  EXPECT_THAT(runIn(clone, {"install", "-y"}), Succeeds("--mcp bundled"));
  EXPECT_FALSE(statusOf(clone / ".mcp.json").exists());
  EXPECT_THAT(runIn(clone, {"doctor"}), Succeeds("not set up until you agree"));
  EXPECT_THAT(runIn(clone, {"doctor", "--fix"}), Succeeds());
  EXPECT_FALSE(statusOf(clone / ".mcp.json").exists());
  ASSERT_THAT(runIn(clone, {"install", "--mcp", "bundled"}), Succeeds());
  EXPECT_THAT(readFile(clone / ".mcp.json"), HasSubstr("mcp/bundled"));
  EXPECT_EQ(readFiles(clone / ".agents/mcp/kit"), readFiles(kit));
}

TEST_F(Servers, ALockCannotChangeWhatWasAgreedTo) {
  ASSERT_THAT(add("--mcp local -a claude-code"), Succeeds());
  const std::string agreed = readFile(project / ".mcp.json");
  const std::string lock = readFile(project / "skills.lock");
  replaceFile(project / "skills.lock", replaceAll(lock, "--flag", "--other"));
  ASSERT_NE(readFile(project / "skills.lock"), lock);
  removeTree(project / ".mcp.json");
  EXPECT_THAT(run({"install", "-y"}), Succeeds());
  EXPECT_EQ(readFile(project / ".mcp.json"), agreed);
}

TEST_F(Servers, AWholePluginBringsPromptsButNoServerOrHook) {
  const Outcome outcome = add("-a claude-code");
  EXPECT_THAT(outcome, Succeeds("--mcp local"));
  EXPECT_THAT(outcome, Succeeds("hooks"));
  EXPECT_EQ(readFiles(project / ".claude"), (Files{{"agents/reviewer.md", skillText("reviewer")},
                                                   {"commands/git/push.md", "Push.\n"},
                                                   {"skills/a/SKILL.md", skillText("a")}}));
  EXPECT_FALSE(statusOf(project / ".mcp.json").exists());
  ASSERT_THAT(run({"remove", "kit", "-y"}), Succeeds());
  EXPECT_EQ(readFiles(project), Files{});
  EXPECT_THAT(add("-a codex"), Succeeds());
  EXPECT_TRUE(statusOf(project / ".codex/agents/reviewer.toml").exists());
  EXPECT_FALSE(statusOf(project / ".claude").exists());
}

TEST_F(Servers, FollowsTheAgentsOwnVariablesAndALinkedFile) {
  environment.variables["CLAUDE_CONFIG_DIR"] = root / "claude";
  writeFiles(root, {{"dotfiles/claude.json", "{}\n"}, {"claude/.claude.json", "-> ../dotfiles/claude.json"}});
  setMode(root / "dotfiles/claude.json", 0600);
  ASSERT_THAT(add("-g --mcp local -a claude-code"), Succeeds());
  EXPECT_THAT(readFile(root / "dotfiles/claude.json"), HasSubstr("local"));
  EXPECT_EQ(statusOf(root / "dotfiles/claude.json").mode & 0777U, 0600U);
  EXPECT_EQ(statusOf(root / "claude/.claude.json").kind, FileKind::Link);
}

/// Settings files with as much of their own as each agent's parser allows.
struct UsedFile {
  RealAgent agent;
  const char* global;
  const char* project;
  const char* text;
};
constexpr const char* plainJson = "{\r\n\t\"mcpServers\" : {\"mine\": {\"command\": \"true\"}}\r\n}";
constexpr const char* commented =
    "// Mine.\n{\n  \"mcpServers\": {\n    \"mine\": {\"command\": \"true\"} // why\n  }\n}\n";
constexpr std::array<UsedFile, 6> usedFiles{
    {{realAgents[0], ".claude.json", ".mcp.json", plainJson},
     {realAgents[1], ".codex/config.toml", ".codex/config.toml",
      "# Mine.\n[mcp_servers.mine]\ncommand = 'true' # why"},
     {realAgents[2], ".gemini/settings.json", ".gemini/settings.json", commented},
     {realAgents[3], ".config/opencode/opencode.jsonc", "opencode.jsonc",
      "{\n  \"$schema\": \"x\", /* mine */\n  \"mcp\": {\n    \"mine\": {\"type\": \"local\", \"command\": "
      "[\"true\"],},\n  },\n}\n"},
     {realAgents[4], ".copilot/mcp-config.json", ".mcp.json", plainJson},
     {realAgents[5], ".cline/data/settings/cline_mcp_settings.json", nullptr, plainJson}}};

class UsedFiles : public Servers {
 protected:
  /// Adds three servers to each file in each scope, calls `check(agent, all names)`, and removes them.
  template <typename Check>
  void forEachGraft(Check check) {
    for (const UsedFile& used : usedFiles) {
      for (const bool global : {true, false}) {
        if (!global && used.project == nullptr) {
          continue;
        }
        const Path file = global ? home / used.global : project / used.project;
        SCOPED_TRACE(file);
        replaceFile(file, used.text);
        const bool takesHeaders = used.agent.runtime != "cline";
        ASSERT_THAT(add(fmt::format("{}--mcp local bundled {} -a {}", global ? "-g " : "",
                                    takesHeaders ? "remote" : "stream", used.agent.runtime)),
                    Succeeds());
        check(used.agent, takesHeaders ? "bundled local mine remote" : "bundled local mine stream");
        const bool agentRewroteIt = readFile(file).find("firstStartTime") != std::string::npos;
        ASSERT_THAT(global ? run({"remove", "kit", "-y", "-g"}) : run({"remove", "kit", "-y"}), Succeeds());
        EXPECT_TRUE(agentRewroteIt || readFile(file) == used.text) << readFile(file);
        removeTree(file);
      }
    }
  }
};

TEST_F(UsedFiles, ComeBackByteForByte) {
  forEachGraft([](const RealAgent&, const char*) {});
}

TEST_F(UsedFiles, RealAgentsListTheGraftedServers) {
  if (!realAgentsAreAvailable()) {
    GTEST_SKIP() << "needs the agents in AGENTS_BIN";
  }
  shareAgentCaches(*this);
  forEachGraft([&](const RealAgent& agent, const char* names) {
    writeFiles(home, {{".copilot/config.json", Json({{"trustedFolders", {project}}}).dump()}});
    if (!statusOf(home / ".codex/config.toml").exists()) {
      writeFiles(home, {{".codex/config.toml",
                         fmt::format("[projects.'{}']\ntrust_level = 'trusted'\n", project.string())}});
    }
    EXPECT_EQ(serversSeenBy(agent, *this), names);
  });
  EXPECT_TRUE(statusOf(home / "started").exists()) << "an agent ran the plugin's own script";
}

}  // namespace
}  // namespace skills::test
