#include "tests/end-to-end/audit/audit_fixture.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr const char* kitManifest = ".claude-plugin/plugin.json";

Files manifestWith(const std::string& keys, const std::string& version = "1.0.0") {
  return {{kitManifest,
           fmt::format(R"({{"name": "kit", "version": "{}"{}}})", version, keys.empty() ? "" : ", " + keys)}};
}

Files withHook(const std::string& event, const std::string& handler) {
  return {{"hooks/hooks.json", fmt::format(R"({{"hooks": {{"{}": [{{"hooks": [{}]}}]}}}})", event, handler)}};
}

class PluginAudit : public AuditTest {
 protected:
  /// A plugin with no warning, but for what `changes` bring.
  void writeKit(const Files& changes = {}) const {
    removeTree(kit);
    writeFiles(kit, manifestWith(""));
    writeFiles(kit, {{"skills/demo/SKILL.md", demoText("Do it.")}});
    writeFiles(kit, changes);
  }

  std::vector<std::string> pluginFindings(const std::string& path = "kit") const {
    return filtered(findings({path}), [](const std::string& each) { return each.starts_with('H'); });
  }

  void commitAs(const Path& repository, const std::string& tag) const {
    git(repository, {"init", "-q"});
    git(repository, {"add", "-A"});
    git(repository, {"commit", "-qm", tag});
    git(repository, {"tag", tag});
  }

  const Path kit = project / "kit";
};

TEST_F(PluginAudit, FailsWhatAddRefusesAndPublishSignsNoneOfIt) {
  const RegistryBuilder registry(*this);
  const Files before = readFiles(registry.folder);
  const std::vector<std::pair<Files, std::string>> cases{
      {{{kitManifest, R"({"name": "kit", "vers)"}, {"commands/go.md", "Go."}},
       "plugin.json is not valid JSON"},
      {{{"hooks/hooks.json", R"({"hooks": {)"}}, "hooks.json is not valid JSON"},
      {{{".lsp.json", "{,}"}}, ".lsp.json is not valid JSON"},
      {manifestWith(R"("hooks": "./gone.json")"), "gone.json"},
      {{{"skills/demo/SKILL.md", "No frontmatter."}}, "has no skills"}};
  for (const auto& [files, cause] : cases) {
    SCOPED_TRACE(cause);
    writeKit(files);
    const Outcome added = run({"add", "./kit", "--hooks", "-y", "-a", "claude-code", "--dry-run"});
    EXPECT_NE(added.exitCode, 0);
    EXPECT_THAT(added.err, HasSubstr(cause));
    EXPECT_THAT(run({"audit", "kit"}), AllOf(Exits(1, "error   H1"), Exits(1, cause)));
    const Outcome published = run({"registry", "publish", registry.folder, kit, "--keys", registry.keys});
    EXPECT_NE(published.exitCode, 0);
    EXPECT_THAT(published.err, HasSubstr(cause));
  }
  EXPECT_EQ(readFiles(registry.folder), before);
}

TEST_F(PluginAudit, PublishRefusesALostPartAndWarnsOfWhatAddMends) {
  const RegistryBuilder registry(*this);
  std::vector<std::string> publish{"registry", "publish", registry.folder, project, "--keys", registry.keys};
  writeKit({{".mcp.json", "{"}});
  EXPECT_THAT(run(publish), Exits(3, "H2 kit/.mcp.json"));
  writeKit(manifestWith(R"("skills": "skills")"));
  writeFiles(project, {{"other/.claude-plugin/plugin.json", "{"}});
  EXPECT_THAT(run(publish), Exits(3, "other/.claude-plugin/plugin.json"));
  removeTree(project / "other");
  EXPECT_THAT(run(publish), Succeeds("skills must start with ./"));
  publish.emplace_back("--strict");
  EXPECT_THAT(run(publish), Exits(3, "1 error"));
}

TEST_F(PluginAudit, NamesTheFileOfEachFault) {
  const std::string inManifest = "H3 error .claude-plugin/plugin.json:1";
  const std::string inHooks = "H3 warning hooks/hooks.json:1";
  const Files extension{{"gemini-extension.json", R"({"name": "kit", "version": "1.0.0"})"}};
  const auto asExtension = [&](Files files) {
    files.insert(extension.begin(), extension.end());
    return files;
  };
  const std::vector<std::pair<Files, std::string>> cases{
      {{{kitManifest, "{\n\"name\": \"kit\",\n}"}}, "H1 error .claude-plugin/plugin.json:3"},
      {manifestWith(R"("dependencies": ["pdf"])"), "H1 skip .:1"},
      {{{".mcp.json", R"({"mcpServers": {"a": {"args": []}}})"}}, "H2 error .:1"},
      {manifestWith(R"("comands": "./commands")"), "H2 warning .claude-plugin/plugin.json:1"},
      {manifestWith(R"("author": "me")"), inManifest},
      {manifestWith(R"("keywords": "docs")"), inManifest},
      {manifestWith(R"("homepage": "nowhere")"), inManifest},
      {manifestWith(R"("defaultEnabled": "no")"), inManifest},
      {manifestWith(R"("skills": "skills")"), inManifest},
      {manifestWith(R"("agents": "./skills")"), inManifest},
      {manifestWith(R"("commands": ["./gone.md"])"), inManifest},
      {manifestWith(R"("userConfig": {"token": {"type": "string"}})"), inManifest},
      {{{".mcp.json", R"({"a": {"url": "https://a.invalid"}})"}}, "H3 error .mcp.json:1"},
      {{{"hooks/hooks.json", R"({"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]})"}},
       "H3 error hooks/hooks.json:1"},
      {withHook("PreToolUs", R"({"type": "command", "command": "true"})"), inHooks},
      {withHook("Stop", R"({"command": "true"})"), inHooks},
      {withHook("Stop", R"({"type": "command", "command": "true", "timeout": "3"})"), inHooks},
      {withHook("Stop", R"({"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/gone.sh"})"), inHooks},
      {{{"agents/a.md", "---\nname: a\ndescription: Use when: x\n  or y\n---\n"}}, "H3 error agents/a.md:4"},
      {{{"agents/a.md", "Help."}}, "H3 warning agents/a.md:1"},
      {{{".claude-plugin/marketplace.json",
         R"({"name": "m", "plugins": [{"name": "kit", "source": "./"}]})"}},
       "H3 error .claude-plugin/marketplace.json:1"},
      {{{"gemini-extension.json", R"({"name": "my_kit", "version": "1.0.0"})"}},
       "H4 error gemini-extension.json:1"},
      {{{"gemini-extension.json", R"({"name": "kit"})"}}, "H4 error gemini-extension.json:1"},
      {asExtension({{"commands/a/b.toml", "description = 'x'"}}), "H4 error commands/a/b.toml:1"},
      {asExtension({{"commands/a.toml", "\nprompt = '"}}), "H4 error commands/a.toml:2"},
      {asExtension({{"agents/a.md", "---\nname: a\ndescription: b\ntools: Read\n---\n"}}),
       "H4 warning agents/a.md:1"},
      {{{"gemini-extension.json", R"({"name": "kit", "version": "0.9.0"})"}},
       "H5 warning gemini-extension.json:1"}};
  for (const auto& [files, finding] : cases) {
    writeKit(files);
    EXPECT_THAT(pluginFindings(), Contains(finding)) << files.begin()->second;
  }
  writeKit(asExtension({{"agents/a.md", "---\nname: a\ndescription: Use when: x\n---\n"}}));
  EXPECT_THAT(pluginFindings(), IsEmpty());
}

TEST_F(PluginAudit, ChecksAMarketplacesEntriesAndRenames) {
  writeKit();
  writeFiles(project, {{".claude-plugin/marketplace.json", R"({"name": "m", "owner": {"name": "o"},
      "renames": {"old": "lost"}, "plugins": [{"name": "kit", "source": "./kit"}, {"name": "a", "source": "./gone"},
      {"name": "far", "source": {"source": "url", "url": "https://a.invalid/far.git"}}]})"}});
  EXPECT_THAT(run({"audit"}), AllOf(Exits(1, "the folder gone"), Exits(1, "renames.old must name"),
                                    Exits(1, "were not fetched: far"), Exits(1, "Every agent gets 1 skill")));
}

TEST_F(PluginAudit, ShowsWhatEachAgentWouldGetAndWritesNothing) {
  Files parts = withHook("Stop", R"({"type": "command", "command": "true"})");
  parts.insert({{"commands/go.md", "Go."},
                {".mcp.json", R"({"mcpServers": {"db": {"command": "db", "args": ["${DB_TOKEN}"]}}})"}});
  writeKit(parts);
  const Files before = readFiles(root);
  EXPECT_THAT(
      run({"audit", "kit", "--strict"}),
      AllOf(
          Succeeds(
              "Claude Code gets the plugin as one folder, with 1 skill, 1 command, 1 MCP server, its hooks"),
          Succeeds("OpenCode"), Succeeds("DB_TOKEN")));
  const Json plugin = run({"audit", "kit", "--json", "-a", "claude-code"}).json().at("plugins").at(0);
  EXPECT_THAT(plugin.at("shares").get<std::vector<std::string>>(),
              ElementsAre(HasSubstr("Claude Code gets")));
  EXPECT_THAT(run({"audit", "kit", "-a", "codx"}), Exits(2, "codex"));
  EXPECT_EQ(readFiles(root), before);
}

TEST_F(PluginAudit, APluginCanTurnOffItsOwnChecks) {
  writeKit(manifestWith(R"("author": "me", "metadata": {"audit": {"ignore": ["H3"]}})"));
  EXPECT_THAT(run({"audit", "kit", "--strict"}), Succeeds("Turned off: H3"));
}

TEST_F(PluginAudit, NoticesChangesUnderATaggedVersion) {
  writeKit({{".gitignore", "build\n"}, {".gitattributes", "* filter=spy\n"}});
  commitAs(kit, "v1.0.0");
  git(kit, {"config", "filter.spy.clean", "touch " + (home / "ran").string() + "; cat"});
  writeFiles(kit, {{"build/out", ""}, {".github/ci.yml", ""}, {"skills/demo/SKILL.md", demoText("Do it.")}});
  EXPECT_THAT(pluginFindings(), IsEmpty());
  writeFiles(kit, {{"skills/demo/SKILL.md", demoText("Do more.")}, {"commands/new.md", "Go."}});
  const std::string index = readFile(kit / ".git/index");
  EXPECT_THAT(
      run({"audit", "kit", "--strict"}),
      Exits(1,
            "since the tag v1.0.0, and the version is still 1.0.0: commands/new.md, skills/demo/SKILL.md"));
  EXPECT_EQ(readFile(kit / ".git/index"), index);
  EXPECT_FALSE(isReachable(home / "ran"));
  writeFiles(kit, manifestWith("", "1.1.0"));
  EXPECT_THAT(pluginFindings(), IsEmpty());
}

TEST_F(PluginAudit, TellsItsOwnTagsFromOthersAndSaysWhenTheyAreMissing) {
  writeKit(manifestWith("", "0.9.0"));
  commitAs(project, "v1.0.0");
  writeKit();
  EXPECT_THAT(pluginFindings(), IsEmpty());
  commitAs(project, "kit--v1.0.0");
  writeFiles(project, {{"elsewhere.md", ""}});
  EXPECT_THAT(pluginFindings(), IsEmpty());
  writeFiles(kit, {{"commands/go.md", "Go."}});
  commitAs(project, "later");
  EXPECT_THAT(pluginFindings(), ElementsAre("H5 warning .claude-plugin/plugin.json:1"));
  git(root, {"clone", "-q", "--depth", "1", "file://" + project.string(), "shallow"});
  EXPECT_THAT(pluginFindings(root / "shallow/kit"), ElementsAre("H5 skip .:1"));
}

TEST_F(PluginAudit, AsksClaudeCodeOnlyOnRequest) {
  writeKit();
  environment.variables["PATH"] = home / "bin";
  EXPECT_THAT(findings({"kit", "--external"}), Contains("G3 skip .claude-plugin/plugin.json:1"));
  writeFiles(home, {{"bin/claude*", "#!/bin/sh\necho \"$1 $2 objects\"; test ! -f \"$3\"\n"}});
  EXPECT_THAT(run({"audit", "kit"}), Succeeds());
  EXPECT_THAT(run({"audit", "kit", "--external"}), Exits(1, "plugin validate objects"));
}

TEST_F(PluginAudit, InitMakesEveryPartSoundAndAddsMoreLater) {
  ASSERT_THAT(run({"init", "--plugin", "kit", "--with", "command,subagent,hook,server"}), Succeeds());
  ASSERT_THAT(runIn(kit / "skills", {"init", "db", "--with", "server", "command"}), Succeeds("Added to"));
  EXPECT_THAT(run({"audit", "--strict", "kit"}),
              Succeeds("with 1 skill, 2 commands, 1 subagent, 2 MCP servers, its hooks"));
  const Json extension = Json::parse(readFile(kit / "gemini-extension.json"));
  EXPECT_EQ(extension["mcpServers"].size(), 2);
  EXPECT_EQ(extension["mcpServers"]["db"]["args"][0], "${extensionPath}/servers/db.mjs");
  EXPECT_THAT(readFile(kit / "commands/db.toml"), HasSubstr("{{args}}"));
  const Json hook = Json::parse(readFile(kit / "hooks/hooks.json"))["hooks"]["SessionStart"][0]["hooks"][0];
  EXPECT_EQ(execute(kit, {"sh", "-c", hook.at("command")}).json()["hookSpecificOutput"]["hookEventName"],
            "SessionStart");

  writeFiles(kit, {{".mcp.json", R"({"mcpServers": []})"}});
  const Files before = readFiles(project);
  EXPECT_THAT(runIn(kit, {"init", "db", "--with", "subagent", "command"}), Exits(3, "already exists"));
  EXPECT_THAT(runIn(kit, {"init", "--with", "hook"}), Exits(3, "SessionStart exists already"));
  EXPECT_THAT(runIn(kit, {"init", "--with", "server"}), Exits(3, "mcpServers must be"));
  EXPECT_THAT(runIn(kit, {"init", "--with", "hok"}), Exits(2, "did you mean `hook`"));
  EXPECT_THAT(run({"init", "x", "--with", "hook"}), Exits(2, "init --plugin"));
  EXPECT_EQ(readFiles(project), before);
}

TEST_F(PluginAudit, InitsServerAnswersACall) {
  if (execute(root, {"sh", "-c", "command -v node"}).exitCode != 0) {
    GTEST_SKIP() << "Node.js is not installed";
  }
  ASSERT_THAT(run({"init", "--plugin", "kit", "--with", "server"}), Succeeds());
  writeFiles(root, {{"calls", R"({"method": "notifications/initialized"}
{"id": 1, "method": "tools/call", "params": {"name": "count_words", "arguments": {"text": "a b  c"}}}
)"}});
  const Json answer = execute(kit, {"sh", "-c", "node servers/example-server.mjs < ../../calls"}).json();
  EXPECT_EQ(answer["result"]["content"][0]["text"], "3");
}

TEST_F(PluginAudit, OutdatedSaysWhenALinksConvertedPartsAreStale) {
  writeKit({{"agents/aide.md", skillText("aide", "One.\n")}});
  ASSERT_THAT(run({"add", "./kit", "--link", "-g", "-y", "-a", "claude-code", "codex"}), Succeeds());
  writeFiles(kit, {{"skills/demo/SKILL.md", demoText("Do more.")}});
  EXPECT_THAT(run({"outdated", "-g"}), AllOf(Succeeds("current"), Not(Succeeds("stale"))));
  for (const std::string name : {"aide", "added"}) {
    writeFiles(kit, {{"agents/" + name + ".md", skillText(name, "Two.\n")}});
    EXPECT_THAT(run({"outdated", "-g"}), Succeeds("stale: run `skills update"));
    ASSERT_THAT(run({"update", "-g", "-y"}), Succeeds());
    EXPECT_THAT(readFile(home / ".codex/agents/aide.toml"), HasSubstr("Two."));
    EXPECT_EQ(run({"outdated", "-g", "--json"}).json().at(0).at("status"), "current");
  }
}

}  // namespace
}  // namespace skills::test
