// golden/plugin.txt is a plugin with a part of each kind. Each other file there holds what one agent gets of
// it. SKILLS_RENEW_SNAPSHOTS=1 writes them anew. When one changes, raise `rendererNumber`.

#include <fmt/format.h>

#include <cstdlib>

#include "client/agents/agent_table.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/published.hpp"
#include "client/parts/render.hpp"
#include "client/sources/sources.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

Path goldenFolder() {
  return sourceFolder() / "tests/unit/parts/golden";
}

/// Each file starts with a line "=== PATH".
FileTree samplePlugin() {
  std::map<std::string, std::string> texts;
  std::string* text = nullptr;
  const std::string all = readFile(goldenFolder() / "plugin.txt");
  for (const std::string_view line : splitLines(all)) {
    if (line.starts_with("=== ")) {
      text = &texts[std::string(line.substr(4))];
    } else if (text != nullptr) {
      *text += fmt::format("{}\n", line);
    }
  }
  FileTree files;
  for (const auto& [path, content] : texts) {
    files[RelativePath::require(path)] = {Blob(content)};
  }
  return files;
}

bool hasOwnFormat(const Agent& agent) {
  return agent.mcp || !agent.hooks.files.project.empty() ||
         !(agent.commands.format + agent.subagents.format).empty();
}

std::string renderedFor(const std::string& agent, PluginLayout layout) {
  using Kind = Part::Kind;
  const Scope scope{Scope::Kind::Project, Path("/project")};
  const Environment environment{.variables = {{"HOME", "/home"}}, .workingFolder = scope.root};
  LockedPlugin plugin{
      .id = "kit", .name = "kit", .whole = true, .layout = layout, .wantsHooks = true, .agents = {agent}};
  plugin.source.kind = findSourceKind("git");
  plugin.parts = {{.name = "lint",
                   .agents = {agent},
                   .publishedName = "lint",
                   .path = RelativePath::require("skills/lint")},
                  {.kind = Kind::Server, .name = "local", .agents = {agent}},
                  {.kind = Kind::Server, .name = "remote", .agents = {agent}},
                  {.kind = Kind::Server, .name = "script", .agents = {agent}},
                  {.kind = Kind::Command, .name = "git/fix.md"},
                  {.kind = Kind::Subagent, .name = "free.md"},
                  {.kind = Kind::Subagent, .name = "limited.md"},
                  {.kind = Kind::Rule, .name = "style.md"},
                  {.kind = Kind::Hooks, .name = "all"}};
  if (plugin.isIntact()) {
    plugin.parts.push_back({.kind = Kind::Files, .name = "kit"});
  }
  const PluginFiles files = loadParts({.tree = openMemoryTree(samplePlugin())}, plugin, scope);

  Consent consent;
  const Rendering withheld = render(files, plugin, consent, scope, environment);
  for (const auto& [key, output] : withheld.outputs.parts) {
    if (output.runnable) {
      consent.contents.insert(output.runnable->content);
    }
  }
  const Rendering rendering = render(files, plugin, consent, scope, environment);
  plugin.outputs = rendering.outputs;

  std::string text;
  const Installation installation = layOutParts(plugin, plugin.parts, scope, environment);
  for (const Placement& placement : installation.placements) {
    const std::string place =
        placement.isSkill() ? "SKILLS/" + placement.name : placement.path.relativeTo(scope.root).string();
    // The plugin's own files are told by their names, unless they were changed.
    const FileTree published = samplePlugin();
    for (const auto& entry : *rendering.files.find(placement.digest.value())) {
      const bool isAsPublished = std::ranges::any_of(published, [&](const auto& each) {
        return each.second.content.digest() == entry.second.content.digest();
      });
      text += fmt::format("=== {}{}{}\n{}", place, placement.isFolder ? "/" + entry.first.text() : "",
                          isAsPublished ? ", as published" : "",
                          isAsPublished ? "" : entry.second.content.bytes());
    }
  }
  for (const Setting& setting : installation.settings) {
    text += fmt::format("=== {} at {}\n{}", setting.file.relativeTo(scope.root).string(),
                        join(setting.keys, "."), prettyJson(Json::parse(setting.value)));
  }
  for (const Omission& omission : rendering.omissions) {
    text += fmt::format("=== no {}: {}\n", omission.what, omission.reason);
  }
  return text;
}

class Golden : public ::testing::TestWithParam<std::string> {};

TEST_P(Golden, IsWhatTheAgentGets) {
  const Agent& agent = requireAgent(GetParam());
  std::string text = renderedFor(agent.key, PluginLayout::Loose);
  if (agent.loadsPlugins || !agent.hooks.files.project.empty()) {
    text += "\n##### As a whole plugin\n" + renderedFor(agent.key, PluginLayout::Intact);
  }
  const Path file = goldenFolder() / (agent.key + ".txt");
  if (std::getenv("SKILLS_RENEW_SNAPSHOTS") != nullptr) {
    replaceFile(file, text);
  }
  EXPECT_EQ(text, readFile(file));
}

INSTANTIATE_TEST_SUITE_P(Each, Golden,
                         ::testing::ValuesIn(mapped(filtered(agentTable(), hasOwnFormat), &Agent::key)),
                         [](const auto& test) { return replaceAll(test.param, "-", "_"); });

}  // namespace
}  // namespace skills::test
