#include "client/agents/agent_table.hpp"

#include <algorithm>

#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/variables.hpp"

namespace skills {

namespace embedded {
std::string_view agentTable();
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
    return choiceAt<Setting::Syntax>(*row, key, {"json", "jsonc", "toml"});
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
      .takesDefaults = row.booleanOr("defaults", false),
      .takesWorkingFolder = row.booleanOr("cwd", false),
      .takesSse = !row.booleanOr("noSse", false),
      .commandAsList = row.booleanOr("commandAsList", false)};
}

AgentProfile readProfile(const std::string& runtime, const JsonReader& row) {
  AgentProfile profile{.runtime = runtime,
                       .foldersSetting = row.stringOr("foldersSetting"),
                       .depth = sizeAt(row, "depth", 1),
                       .looksInsideSkills = row.booleanOr("looksInsideSkills", false),
                       .skipsLinkedFiles = row.booleanOr("skipsLinkedFiles", false),
                       .loadsPlugins = row.booleanOr("loadsPlugins", false),
                       .namedByFolder = row.booleanOr("namedByFolder", false),
                       .hyphenates = row.stringOr("hyphenates"),
                       .wantsNameOfFolder = row.booleanOr("wantsNameOfFolder", false),
                       .disabledByFrontmatter = row.booleanOr("disabledByFrontmatter", false),
                       .honoursTriggers = row.booleanOr("honoursTriggers", false),
                       .clash = choiceAt<AgentProfile::Clash>(row, "clash", {"first", "all", "any"}),
                       .manual = choiceAt<AgentProfile::Manual>(row, "manual", {"", "frontmatter", "policy"}),
                       .invoke = row.stringOr("invoke"),
                       .listCharacters = sizeAt(row, "listCharacters"),
                       .tokensPerEntry = sizeAt(row, "tokensPerEntry"),
                       .advisedTokens = sizeAt(row, "advisedTokens"),
                       .note = row.stringOr("note"),
                       .settings = readFiles(row.find("settings")),
                       .prompts = readFiles(row.find("prompts"))};
  std::ranges::transform(row.elementsAt("reads"), std::back_inserter(profile.reads), readFolder);
  if (const auto offSwitch = row.find("switch")) {
    profile.offSwitch = readSwitch(*offSwitch);
  }
  if (const auto mcp = row.find("mcp")) {
    profile.mcp = readDialect(*mcp, profile.settings);
  }
  return profile;
}

std::vector<AgentProfile> readTable() {
  const JsonOrigin origin{"agents.json"};
  const Json document = parseJson(embedded::agentTable(), origin);
  std::vector<AgentProfile> table;
  for (const auto& [runtime, row] : JsonReader(document, origin).members()) {
    table.push_back(readProfile(runtime, row));
  }
  return table;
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
    setting.file += "c";
  }
  return setting;
}

std::string AgentProfile::listedName(const std::string& folder, const std::string& name) const {
  std::string listed = namedByFolder || name.empty() ? folder : name;
  std::ranges::replace_if(
      listed, [&](char character) { return contains(hyphenates, character); }, '-');
  return listed;
}

const std::vector<AgentProfile>& agentTable() {
  static const std::vector<AgentProfile> table = readTable();
  return table;
}

const AgentProfile& agentProfile(std::string_view runtime) {
  static const AgentProfile undescribed;
  const AgentProfile* found =
      findIf(agentTable(), [&](const AgentProfile& row) { return row.runtime == runtime; });
  return found == nullptr ? undescribed : *found;
}

fs::path expandAgentPath(std::string_view path, const Environment& environment) {
  return expandPath(path, environment).value();
}

}  // namespace skills
