#include "client/agents/agent_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "client/model/plan.hpp"
#include "registry-schema/skill_name.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/platform.hpp"
#include "support/text/text.hpp"
#include "support/text/variables.hpp"

namespace skills {

namespace embedded {
std::string_view agentRows();
}

namespace {

/// The enumerator at the position of the member's value in `names`; the first if there is no such member.
template <typename Enum>
Enum choiceAt(const JsonReader& object, std::string_view key, const std::vector<std::string_view>& names) {
  const auto found = std::ranges::find(names, object.stringOr(key, names.front()));
  if (found == names.end()) {
    object.at(key).fail("is unknown");
  }
  return static_cast<Enum>(found - names.begin());
}

std::size_t sizeAt(const JsonReader& object, std::string_view key, std::int64_t fallback = 0) {
  return static_cast<std::size_t>(object.integerOr(key, fallback));
}

ReadFolder readFolder(const JsonReader& row) {
  ReadFolder folder{.path = row.at("path").string(),
                    .hidden = row.booleanOr("hidden", false),
                    .unlessVariable = row.stringOr("unlessVariable"),
                    .unlessSetting = row.stringOr("unlessSetting")};
  if (row.booleanOr("parents", false)) {
    folder.base = ReadFolder::Base::Parents;
  } else if (row.booleanOr("atRoot", false)) {
    folder.base = ReadFolder::Base::Root;
  } else if (folder.path.starts_with('.')) {
    folder.base = ReadFolder::Base::WorkingFolder;
  }
  return folder;
}

AgentFiles readFiles(const std::optional<JsonReader>& row) {
  if (!row) {
    return {};
  }
  const auto syntaxAt = [&](std::string_view key) {
    return choiceAt<Setting::Syntax>(*row, key, {"json", "jsonc", "toml", "positional"});
  };
  return {.global = row->stringOr("global"),
          .project = row->stringOr("project"),
          .privateProject = row->stringOr("private"),
          .globalSyntax = syntaxAt("syntax"),
          .projectSyntax = syntaxAt(row->find("projectSyntax") ? "projectSyntax" : "syntax"),
          .orJsonc = row->booleanOr("orJsonc", false)};
}

OffSwitch readSwitch(const JsonReader& row) {
  return {.style = choiceAt<OffSwitch::Style>(row, "style", {"map", "list", "rules"}),
          .keys = row.stringsAt("keys"),
          .off = row.stringOr("off"),
          .on = row.stringOr("on"),
          .manual = row.stringOr("manual"),
          .patterns = row.booleanOr("patterns", false),
          .needsTrust = row.booleanOr("needsTrust", false)};
}

McpDialect readDialect(const JsonReader& row, const AgentFiles& settings) {
  return {
      .files = row.find("files") ? readFiles(row.find("files")) : settings,
      .hides = row.stringOr("hides"),
      .key = row.at("key").string(),
      .typeKey = row.stringOr("typeKey", "type"),
      .stdioType = row.stringOr("stdio"),
      .httpType = row.stringOr("http"),
      .sseType = row.stringOr("sse"),
      .environmentKey = row.stringOr("env", "env"),
      .urlKey = row.stringOr("url", "url"),
      .headersKey = row.stringOr("headers", "headers"),
      .variables = choiceAt<McpDialect::Variables>(row, "variables", {"references", "byName", "inherited"}),
      .reference = row.stringOr("reference"),
      .ownKeys = row.stringsAt("ownKeys"),
      .takesDefaults = row.booleanOr("defaults", false),
      .takesWorkingFolder = row.booleanOr("cwd", false),
      .takesSse = !row.booleanOr("noSse", false),
      .commandAsList = row.booleanOr("commandAsList", false),
      .knowsWorkspace = row.booleanOr("workspace", false)};
}

PromptFolder readPromptFolder(const std::optional<JsonReader>& row) {
  if (!row) {
    return {};
  }
  return {readFiles(row), row->at("format").string(), row->stringOr("file", "%.md"),
          row->stringOr("separator", "-"), row->stringsAt("reserved")};
}

ListRule readListRule(const std::optional<JsonReader>& row) {
  if (!row) {
    return {};
  }
  ListRule rule{.style = choiceAt<ListRule::Style>(*row, "style", {"whole", "byRank", "evenly", "inTurn"}),
                .size = sizeAt(*row, "size"),
                .sizeVariable = row->stringOr("sizeVariable"),
                .modelVariable = row->stringOr("modelVariable"),
                .defaultModel = row->stringOr("defaultModel")};
  for (const auto& [pattern, model] : row->membersAt("models")) {
    rule.models.push_back({pattern, sizeAt(model, "window"), sizeAt(model, "charactersPerToken")});
  }
  for (const auto& [name, length] : row->membersAt("own")) {
    rule.own.emplace_back(name, length.integer());
  }
  return rule;
}

Agent readAgent(const std::string& agentKey, const JsonReader& row) {
  Agent agent{.key = agentKey,
              .name = row.at("name").string(),
              .projectFolder = row.stringOr("project"),
              .globalFolder = row.stringOr("global"),
              .globalPrefix = row.stringOr("prefix"),
              .detection = row.stringOr("detect"),
              .foldersSetting = row.stringOr("foldersSetting"),
              .depth = sizeAt(row, "depth", 1),
              .looksInsideSkills = row.booleanOr("looksInsideSkills", false),
              .skipsLinkedFiles = row.booleanOr("skipsLinkedFiles", false),
              .loadsPlugins = row.booleanOr("loadsPlugins", false),
              .namesAfterPlugin = row.booleanOr("namesAfterPlugin", false),
              .namedByFolder = row.booleanOr("namedByFolder", false),
              .hyphenates = row.stringOr("hyphenates"),
              .wantsNameOfFolder = row.booleanOr("wantsNameOfFolder", false),
              .disabledByFrontmatter = row.booleanOr("disabledByFrontmatter", false),
              .honoursTriggers = row.booleanOr("honoursTriggers", false),
              .clash = choiceAt<Agent::Clash>(row, "clash", {"first", "all", "any"}),
              .manual = choiceAt<Agent::Manual>(row, "manual", {"", "frontmatter", "policy"}),
              .invoke = row.stringOr("invoke"),
              .list = readListRule(row.find("list")),
              .tokensPerEntry = sizeAt(row, "tokensPerEntry"),
              .advisedTokens = sizeAt(row, "advisedTokens"),
              .note = row.stringOr("note"),
              .settings = readFiles(row.find("settings")),
              .commands = readPromptFolder(row.find("commands")),
              .subagents = readPromptFolder(row.find("subagents")),
              .rules = readPromptFolder(row.find("rules"))};
  if (agent.rules.format.empty()) {
    agent.rules = {.folder = {.project = "AGENTS.md"}, .format = "block", .file = "%.md", .separator = "-"};
  }
  if (const auto hooks = row.find("hooks")) {
    agent.hooks = {readFiles(hooks), hooks->stringOr("windowsKey")};
  }
  if (const auto start = row.find("start")) {
    const auto jsonAt = [&](const char* key) {
      return start->find(key) ? compactJson(start->at(key).value()) : "";
    };
    agent.start = {readFiles(start), start->stringOr("format", "claude"), jsonAt("answer"), jsonAt("reload"),
                   start->stringOr("effect")};
  }
  if (const auto logs = row.find("logs")) {
    agent.logFolder = logs->at("folder").string();
    agent.logFiles = logs->stringsAt("files");
  }
  agent.ignoreFile = row.stringOr("ignoreFile");
  for (const auto& [key, text] : row.membersAt("caveats")) {
    agent.caveats[key] = text.string();
  }
  agent.reads = mapped(row.elementsAt("reads"), readFolder);
  if (const auto offSwitch = row.find("switch")) {
    agent.offSwitch = readSwitch(*offSwitch);
  }
  if (const auto mcp = row.find("mcp")) {
    agent.mcp = readDialect(*mcp, agent.settings);
  }
  return agent;
}

std::vector<Agent> readTable() {
  const JsonOrigin origin{"agents.json"};
  Json document = parseJson(embedded::agentRows(), origin);
  for (Json& row : document) {
    for (const Json& change : row.value(std::string(platform.name), Json::array())) {
      row = parseJson(
          replaceAll(row.dump(), change.at(0).get<std::string>(), change.at(1).get<std::string>()), origin);
    }
  }
  return mapped(JsonReader(document, origin).members(),
                [](const auto& row) { return readAgent(row.first, row.second); });
}

}  // namespace

std::optional<Setting> AgentFiles::locate(const Scope& scope, const Environment& environment) const {
  Setting setting;
  if (scope.kind == Scope::Kind::Global && !global.empty()) {
    setting = {.file = expandAgentPath(global, environment), .syntax = globalSyntax};
  } else if (scope.kind == Scope::Kind::Project && !project.empty()) {
    setting = {.file = scope.root / project, .syntax = projectSyntax};
  } else {
    return std::nullopt;
  }
  if (orJsonc && statusOfTarget(setting.file.string() + "c").exists()) {
    setting.file = setting.file.string() + "c";
  }
  return setting;
}

std::optional<Setting> AgentFiles::locatePrivate(const Scope& scope, const Environment& environment) const {
  if (privateProject.empty() || !scope.isProject()) {
    return std::nullopt;
  }
  if (privateProject.starts_with('.')) {
    return Setting{.file = scope.root / privateProject, .syntax = projectSyntax};
  }
  return Setting{.file = expandAgentPath(privateProject, environment),
                 .syntax = globalSyntax,
                 .keys = {"projects", scope.root.string()}};
}

std::string Agent::listedName(const std::string& folder, const std::string& skillName) const {
  std::string listed = namedByFolder || skillName.empty() ? folder : skillName;
  std::ranges::replace_if(
      listed, [&](char character) { return contains(hyphenates, character); }, '-');
  return listed;
}

const std::vector<Agent>& agentTable() {
  static const std::vector<Agent> table = readTable();
  return table;
}

const Agent* findAgent(std::string_view key) {
  static const auto rows = [] {
    std::unordered_map<std::string_view, const Agent*> byKey;
    for (const Agent& agent : agentTable()) {
      byKey.emplace(agent.key, &agent);
    }
    return byKey;
  }();
  const bool isSubagent =
      key.starts_with(eveSubagentPrefix) && SkillName::parse(key.substr(eveSubagentPrefix.size()));
  const auto row = rows.find(isSubagent ? "eve" : key);
  return row == rows.end() ? nullptr : row->second;
}

std::string agentKeyOf(std::string_view word) {
  const std::string name(word);
  for (const std::string& key : {name, name + "-code", name + "-cli", "github-" + name}) {
    if (findAgent(key) != nullptr) {
      return key;
    }
  }
  return std::string(word);
}

const Agent& requireAgent(std::string_view key) {
  if (const Agent* agent = findAgent(key)) {
    return *agent;
  }
  const std::vector<std::string> keys = mapped(agentTable(), &Agent::key);
  std::string suggestion = didYouMean(key, keys);
  const auto* longer = findIf(keys, [&](const std::string& known) { return known.starts_with(key); });
  if (suggestion.empty() && longer != nullptr && !key.empty()) {
    suggestion = fmt::format("did you mean `{}`? ", *longer);
  }
  throw Error(ExitCode::Usage, fmt::format("unknown agent `{}`", printableLine(key)),
              suggestion + "`skills runtimes` lists them all");
}

void sortAgents(std::vector<std::string>& keys) {
  std::ranges::sort(keys, {},
                    [](const std::string& key) { return std::pair(findAgent(key), std::string_view(key)); });
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
}

std::vector<std::string> agentNames(const std::vector<std::string>& keys) {
  std::vector<std::string> names;
  for (const std::string& key : keys) {
    addOnce(names, requireAgent(key).name);
  }
  return names;
}

Path expandAgentPath(std::string_view path, const Environment& environment) {
  return expandPath(path, environment).value();
}

}  // namespace skills
