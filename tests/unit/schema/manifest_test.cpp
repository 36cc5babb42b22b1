#include <fmt/format.h>

#include "registry-schema/plugins/plugin.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"
#include "tests/unit/schema/source_fixture.hpp"

namespace skills::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::ThrowsMessage;
using Plugins = SourceTest;

PluginManifest manifestOf(const std::string& text) {
  return parsePluginManifest(text, "plugin.json");
}

std::string agentPlugin(std::string_view version, std::string_view members) {
  return fmt::format(R"({{"$schema": "https://agent-plugins.org/schemas/{}/plugin.schema.json", {}}})",
                     version, members);
}

MarketplaceEntry entryWith(std::string_view source) {
  const std::string text = fmt::format(
      R"({{"metadata": {{"pluginRoot": "./root"}}, "plugins": [{{"name": "p", "source": {}}}]}})", source);
  return parseMarketplaceManifest(text, "marketplace.json").entries.at(0);
}

TEST(PluginManifest, ReadsEachFormOfDependency) {
  const PluginManifest manifest = manifestOf(R"({"name": "p", "author": {"name": "A"}, "dependencies":
      ["a", "b@m", "c@^1.2", "d@m@~2", {"name": "e", "version": ">=1.0.0-rc.1", "marketplace": "n"}]})");
  EXPECT_EQ(manifest.author, "A");
  EXPECT_EQ(
      manifest.dependencies,
      (std::vector<Dependency>{
          {"a", "", ""}, {"b", "m", ""}, {"c", "", "^1.2"}, {"d", "m", "~2"}, {"e", "n", ">=1.0.0-rc.1"}}));
}

TEST(PluginManifest, NamesTheFileAndTheCause) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {"{}", "name"},
           {"[]", "object"},
           {R"({"name": " "})", "name"},
           {"{\n\"name\": \"p\",\n}", "comma"},
           {R"({"name": "p", "dependencies": [{"name": "a", "version": "newest"}]})", "`newest`"},
           {agentPlugin("2.0.0", R"("name": "p")"), "$schema"},
           {agentPlugin("1.0.0", R"("name": "P")"), "a-z"},
           {agentPlugin("1.0.0", R"("name": "p", "version": 1)"), "version"}}) {
    const std::string& bytes = text;
    EXPECT_THAT([&] { manifestOf(bytes); },
                ThrowsMessage<Error>(AllOf(HasSubstr("plugin.json"), HasSubstr(cause))));
  }
}

TEST(PluginManifest, WarnsOfWhatItIgnores) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {R"({"name": "p", "version": 1.10})", "version"},
           {R"({"name": "p", "skills": ["../x"]})", "inside the plugin"},
           {R"({"name": "p", "skills": [".\\x"]})", "`/`"},
           {R"({"name": "p", "Skills": "./x"})", "did you mean `skills`"},
           {R"({"name": "p", "dependencies": {"a": "1"}})", "dependencies"},
           {agentPlugin("1.1.0", R"("name": "p")"), "draft"},
           {agentPlugin("1.0.0", R"("name": "p", "skills": "./x")"), "`skills`"}}) {
    const PluginManifest manifest = manifestOf(text);
    EXPECT_THAT(manifest.warnings, ElementsAre(HasSubstr(cause)));
    EXPECT_TRUE(manifest.skills.empty());
  }
}

TEST(MarketplaceManifest, ReadsEveryShapeOfSource) {
  const std::string sha(40, 'a');
  for (const auto& [source, expected] : std::initializer_list<std::pair<std::string, std::string>>{
           {R"("./a/b/")", "0||a/b||"},
           {R"(".")", "0||||"},
           {R"("a")", "0||root/a||"},
           {R"({"source": "local", "path": "./x"})", "0||x||"},
           {R"({"source": "url", "url": "./"})", "0||||"},
           {R"({"source": "github", "repo": "o/r", "path": "p", "ref": "v1"})",
            "1|https://github.com/o/r.git|p|v1|"},
           {R"({"source": "git-subdir", "url": "o/r", "path": "./p"})", "1|https://github.com/o/r.git|p||"},
           {R"({"source": "url", "url": "git@h:o/r.git", "sha": ")" + sha + "\"}",
            "1|git@h:o/r.git|||" + sha},
           {R"({"source": "npm", "package": "@s/p"})", "2||||"},
           {R"({"source": "archive", "url": "https://h/a.zip"})", "3|https://h/a.zip|||"}}) {
    const MarketplaceEntry entry = entryWith(source);
    const PluginLocation& place = entry.location;
    EXPECT_EQ(entry.problem, "");
    EXPECT_EQ(fmt::format("{}|{}|{}|{}|{}", static_cast<int>(place.kind), place.url, place.path.text(),
                          place.ref, place.commit),
              expected);
  }
}

TEST(MarketplaceManifest, JudgesEachEntryAlone) {
  for (const auto& [source, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {R"({"source": "command", "command": "true"})", "runs a command"},
           {R"("../x")", "`..`"},
           {R"("/x")", "relative"},
           {R"("https://h/r.git")", "URL"},
           {"null", "source"},
           {R"({"source": "svn"})", "`svn`"},
           {R"({"source": "url", "url": "--help"})", "`-`"},
           {R"({"source": "github", "repo": "o/r", "sha": "abc"})", "40 hex"}}) {
    EXPECT_THAT(entryWith(source).problem, HasSubstr(cause));
  }
  const MarketplaceManifest marketplace = parseMarketplaceManifest(
      R"({"renames": {"old": "a", "gone": null}, "plugins": [7, {"name": "a", "source": "./a"}, {"name": "a", "source": "./b"}]})",
      "m.json");
  EXPECT_EQ(marketplace.entries.size(), 1U);
  EXPECT_THAT(marketplace.warnings, ElementsAre(HasSubstr("plugins[0]"), HasSubstr("repeats the name `a`")));
  EXPECT_THAT(marketplace.renames, ElementsAre(Pair("gone", ""), Pair("old", "a")));
}

TEST_F(Plugins, EveryVendorsFilesAreFound) {
  for (const std::string_view place : marketplaceManifestPlaces()) {
    EXPECT_EQ(findPlugins(treeOf({{std::string(place), R"({"plugins": [{"name": "p", "source": "."}]})"}}),
                          {}, *this)
                  .size(),
              1U)
        << place;
  }
  for (const std::string_view place : pluginManifestPlaces()) {
    EXPECT_EQ(
        findPlugins(treeOf({{fmt::format("plugins/p/{}", place), R"({"name": "p"})"}}), {}, *this).size(), 1U)
        << place;
  }
}

TEST_F(Plugins, TheEntryGivesTheNameAndTheManifestTheVersion) {
  const Plugin plugin =
      findPlugins(
          treeOf(
              {{".claude-plugin/marketplace.json",
                R"({"plugins": [{"name": "typed", "source": "./p", "version": "1.0.0", "category": "docs"}]})"},
               {"p/plugin.json", R"({"name": "own", "version": "2.0.0"})"}}),
          {}, *this)
          .at(0);
  EXPECT_EQ(plugin.manifest.name, "typed");
  EXPECT_EQ(plugin.manifest.version, "2.0.0");
  EXPECT_EQ(plugin.manifest.category, "docs");
}

TEST_F(Plugins, HaveCommandsSubagentsAndServers) {
  CountingTree& tree = treeOf(
      {{"plugin.json", R"({"name": "p", "agents": ["./team/lead.md"],
          "mcpServers": [{"inline": {"command": "./run", "args": ["-v"], "env": {"PORT": 80}}}, "./bad.json"]})"},
       {"commands/git/push.md", ""},
       {"commands/README.md", ""},
       {"agents/replaced.md", ""},
       {"team/lead.md", ""},
       {"hooks/hooks.json", "{}"},
       {"bad.json", "{"},
       {".mcp.json",
        R"({"web": {"url": "https://h", "headers": {"A": "${T}"}, "oauth": {}}, "blank": {"type": "http", "url": ""}})"},
       {"mcp.json",
        R"({"mcpServers": {"web": {"command": "shadowed"}, "old": {"type": "sse", "url": "https://s"}}})"}});
  const PluginComponents parts = readPluginComponents(tree, findPlugins(tree, {}, *this).at(0), *this);
  ASSERT_EQ(describe(parts), "1 command, 1 subagent, 4 MCP servers, hooks");
  EXPECT_EQ(parts.commands[0].installPath.text(), "git/push.md");
  EXPECT_EQ(parts.subagents[0].sourcePath.text(), "team/lead.md");
  EXPECT_EQ(parts.mcpServers[0], (McpServer{.name = "inline",
                                            .command = "${PLUGIN_ROOT}/run",
                                            .arguments = {"-v"},
                                            .environment = {{"PORT", "80"}}}));
  EXPECT_EQ(parts.mcpServers[1], (McpServer{.name = "web",
                                            .transport = McpServer::Transport::Http,
                                            .url = "https://h",
                                            .headers = {{"A", "${T}"}},
                                            .otherKeys = {{"oauth", "{}"}}}));
  EXPECT_THAT(parts.mcpServers[2].problem, HasSubstr("url is empty"));
  EXPECT_EQ(parts.mcpServers[3].transport, McpServer::Transport::Sse);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("bad.json")));
}

}  // namespace
}  // namespace skills::test
