#include "client/commands/authoring/scaffold.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/audit/audit.hpp"
#include "client/parts/prompts/prompt_formats.hpp"
#include "registry-schema/plugins/foreign_plugins.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

constexpr std::string_view skillTemplate = R"(---
name: {}
description: Say what this skill does, and when an agent should use it.
---

# {}

## When to use it

List the requests that this skill is for, and those that it is not for.

## Steps

1. Tell the agent what to do first.
2. Tell it how to check the result.

## Pitfalls

Name the mistakes that are easy to make here.
)";

constexpr std::string_view commandTemplate = R"(---
description: Say what this command does.
---

Tell the agent what to do with the user's words: $ARGUMENTS
)";

constexpr std::string_view subagentTemplate = R"(---
name: {}
description: Say what this subagent does, and when to hand a task to it.
---

Tell the subagent what its job is, and what to report when it is done.
)";

/// Claude Code and Gemini CLI share this event and this answer, but not a variable for the plugin's folder.
constexpr std::string_view hookCommand =
    R"(echo '{"hookSpecificOutput": {"hookEventName": "SessionStart", )"
    R"("additionalContext": "Say what the agent should know as a session starts."}}')";

constexpr std::string_view serverTemplate =
    R"(// An MCP server with one tool. It reads one JSON-RPC message from each line, and needs no package.
import { createInterface } from "node:readline";

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "NAME", version: "0.1.0" },
  }),
  ping: () => ({}),
  "tools/list": () => ({
    tools: [{
      name: "count_words",
      description: "Counts the words of a text.",
      inputSchema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
    }],
  }),
  "tools/call": ({ arguments: { text } }) => ({
    content: [{ type: "text", text: String(text.split(/\s+/).filter(Boolean).length) }],
  }),
};

function answer({ method, params }) {
  try {
    return Object.hasOwn(methods, method)
      ? { result: methods[method](params) }
      : { error: { code: -32601, message: `There is no method ${method}` } };
  } catch (error) {
    return { error: { code: -32602, message: error.message } };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  // A notification has no id, and gets no answer.
  if (message.id !== undefined) {
    console.log(JSON.stringify({ jsonrpc: "2.0", id: message.id, ...answer(message) }));
  }
}
)";

}  // namespace

bool holdsAnyOf(const Path& folder, const std::vector<std::string_view>& places) {
  return std::ranges::any_of(places, [&](std::string_view place) {
    return place.starts_with('.') && statusOf(folder / place).exists();
  });
}

const std::vector<std::string>& Scaffold::partChoices() {
  static const std::vector<std::string> choices{"command", "subagent", "hook", "server"};
  return choices;
}

void Scaffold::addSkill(const Path& folder, const std::string& name) {
  files_[folder / skillFileName] = {fmt::format(skillTemplate, yamlScalar(name), name)};
}

void Scaffold::addPlugin(const Path& root, const std::string& name) {
  const File manifest{
      prettyJson({{"name", name}, {"version", "0.1.0"}, {"description", "Say what this plugin is for."}})};
  files_[root / pluginManifestPlaces().front()] = manifest;
  if (!has(root / geminiManifestPath)) {
    files_[root / geminiManifestPath] = manifest;
  }
  const auto hasMarketplace = [](const Path& each) { return holdsAnyOf(each, marketplaceManifestPlaces()); };
  if (std::ranges::none_of(foldersUpToGitRoot(root), hasMarketplace)) {
    const Json entry = {{"name", name}, {"source", "./"}};
    files_[root / marketplaceManifestPlaces().front()] = {
        prettyJson({{"name", name},
                    {"description", "Say what this marketplace offers."},
                    {"owner", {{"name", name}}},
                    {"plugins", Json::array({entry})}})};
  }
  // An existing skill or folder of skills becomes the plugin's.
  if (!has(root / skillFileName) && listFolder(root / "skills").empty()) {
    addSkill(root / "skills" / name, name);
  }
}

void Scaffold::addPart(const Path& root, const std::string& kind, const std::string& name) {
  if (kind == "command") {
    addCommand(root, name);
  } else if (kind == "subagent") {
    files_[root / "agents" / (name + ".md")] = {fmt::format(subagentTemplate, yamlScalar(name))};
  } else if (kind == "hook") {
    const Json handler = {{"type", "command"}, {"command", hookCommand}};
    const Json group = {{"hooks", Json::array({handler})}};
    addMember(root / "hooks/hooks.json", "hooks", "SessionStart", Json::array({group}));
  } else {
    addServer(root, name);
  }
}

void Scaffold::addCommand(const Path& root, const std::string& name) {
  const std::string text(commandTemplate);
  files_[root / "commands" / (name + ".md")] = {text};
  if (has(root / geminiManifestPath)) {
    const PromptToConvert command{
        .name = name, .call = name, .text = text, .document = parseSkillDocument(text)};
    files_[root / "commands" / (name + ".toml")] = {convertCommand("gemini", command).text};
  }
}

void Scaffold::addServer(const Path& root, const std::string& name) {
  const std::string script = "servers/" + name + ".mjs";
  files_[root / script] = {replaceAll(serverTemplate, "NAME", name)};
  const auto entryFrom = [&](std::string_view folder) {
    return Json{{"command", "node"}, {"args", Json::array({fmt::format("{}/{}", folder, script)})}};
  };
  addMember(root / ".mcp.json", "mcpServers", name, entryFrom(pluginRootMention));
  if (has(root / geminiManifestPath)) {
    addMember(root / geminiManifestPath, "mcpServers", name, entryFrom("${extensionPath}"));
  }
}

bool Scaffold::has(const Path& path) const {
  return files_.contains(path) || statusOf(path).exists();
}

void Scaffold::addMember(const Path& path, const char* group, const std::string& key, const Json& value) {
  if (!files_.contains(path)) {
    const auto present = readFileIfExists(path, limits::manifestBytes.value);
    files_[path] = {present.value_or("{}"), present.has_value()};
  }
  File& file = files_.at(path);
  const JsonOrigin origin{path.string(), ExitCode::Refused,
                          "edit that file, or give `skills init` another name"};
  Json document = parseEditedJson(file.content, origin);
  // A list of servers or events may stand at the top, without its key.
  const bool isBare = !document.empty() && !document.contains(group) &&
                      path.fileName() != geminiManifestPath && !document.contains("description") &&
                      !document.contains("modules");
  const JsonReader whole(document, origin);
  if (const auto members = isBare ? whole : whole.find(group); members && !members->value().is_object()) {
    members->fail("must be an object");
  } else if (members && members->find(key)) {
    members->at(key).fail("exists already");
  }
  (isBare ? document : document[group])[key] = value;
  file.content = prettyJson(document);
}

}  // namespace skills
