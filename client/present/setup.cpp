#include "client/present/setup.hpp"

#include <fmt/format.h>

#include "client/sources/config.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string itemKindOf(const CacheItem& item) {
  if (item.kind() == CacheItem::Kind::Folder) {
    return item.path.starts_with("git/") ? "git" : "marketplace";
  }
  return item.kind() == CacheItem::Kind::Object ? "download" : "unfinished";
}

std::string countAndSizeOf(const std::vector<CacheItem>& items) {
  return fmt::format("{} ({})", countOf(items.size(), "item"), formatBytes(totalSize(items)));
}

/// The JSON stands alone. As text, the table comes before `summary`.
void presentCacheItems(Terminal& terminal, const std::vector<CacheItem>& items, bool withTable,
                       const std::string& summary) {
  Json list = Json::array();
  Table table{.headings = {"KIND", "SIZE", "LAST USED", "ITEM"}};
  for (const CacheItem& item : items) {
    list.push_back({{"kind", itemKindOf(item)},
                    {"path", item.path},
                    {"label", item.label},
                    {"size", item.size},
                    {"lastUsed", formatTime(item.lastUsed)}});
    table.rows.push_back(
        {itemKindOf(item), formatBytes(item.size), formatTime(item.lastUsed).substr(0, 10), item.name()});
  }
  if (terminal.wantsJson()) {
    terminal.json(list);
    return;
  }
  if (withTable && !items.empty()) {
    terminal.print(table);
  }
  terminal.print(summary);
}

Json configValueToJson(const ConfigValue& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

std::string configValueToText(const ConfigValue& value) {
  if (const auto* words = std::get_if<std::vector<std::string>>(&value)) {
    return join(*words, ",");
  }
  const auto* bytes = std::get_if<std::uint64_t>(&value);
  return bytes != nullptr ? formatBytes(*bytes) : fmt::to_string(std::get<bool>(value));
}

}  // namespace

void presentCache(Terminal& terminal, const Environment& environment, const std::vector<CacheItem>& items,
                  std::uint64_t maxBytes) {
  presentCacheItems(terminal, items, true,
                    fmt::format("{} in {}, which prunes itself past {}.", countAndSizeOf(items),
                                environment.display(environment.cacheFolder()), formatBytes(maxBytes)));
}

void presentRemovedFromCache(Terminal& terminal, const std::vector<CacheItem>& removed, bool dryRun) {
  const std::string summary =
      fmt::format("{} {}.", dryRun ? "Would remove" : "Removed", countAndSizeOf(removed));
  presentCacheItems(terminal, removed, dryRun, removed.empty() ? "Nothing to remove." : summary);
}

void presentConfig(Terminal& terminal, const Environment& environment, const std::vector<ConfigRow>& rows,
                   const std::vector<StatedRule>& policy) {
  Json values = Json::object();
  Table table{.headings = {"KEY", "VALUE", "MEANING"}};
  for (const auto& [key, meaning, value] : rows) {
    values[key] = configValueToJson(value);
    const std::string text = configValueToText(value);
    table.rows.push_back({key, styled(Style::Strong, text.empty() ? "-" : text), meaning});
  }
  const Json places{{"config", configFile(environment).string()},
                    {"cache", environment.cacheFolder().string()},
                    {"state", environment.stateFolder().string()}};
  if (terminal.wantsJson()) {
    values["paths"] = places;
    values["policy"] = mapped(policy, [](const StatedRule& rule) {
      return Json{{"rule", rule.name}, {"value", Json::parse(rule.value)}, {"file", rule.file}};
    });
    terminal.json(values);
    return;
  }
  terminal.print(table);
  terminal.print();
  if (!policy.empty()) {
    Table rules{.headings = {"POLICY", "FROM", "VALUE"}};
    for (const auto& [name, value, file] : policy) {
      rules.rows.push_back({name, file, styled(Style::Strong, value)});
    }
    terminal.print(rules);
    terminal.print();
  }
  for (const auto& [name, path] : places.items()) {
    terminal.print(fmt::format("{:<8}{}", name, environment.display(path.get<std::string>())));
  }
}

void presentConfigValue(Terminal& terminal, const ConfigValue& value) {
  if (terminal.wantsJson()) {
    terminal.json(configValueToJson(value));
  } else {
    terminal.print(configValueToText(value));
  }
}

void presentConfigChange(Terminal& terminal, std::string_view key, const ConfigValue& value, bool dryRun) {
  const std::string text = configValueToText(value);
  terminal.print(fmt::format("{} {} {}", key, dryRun ? "would be" : "is now", text.empty() ? "unset" : text));
}

void presentAgents(Terminal& terminal, Environment environment, const std::vector<AgentRow>& rows) {
  // Folders at home should read "~/…" even when the command runs there.
  environment.workingFolder = "/nonexistent";
  const StyledText none = styled(Style::Faint, "-");
  Json list = Json::array();
  Table table{.headings = {"  AGENT", "PROJECT FOLDER", "GLOBAL FOLDER"}};
  for (const auto& [agent, detected, globalFolder] : rows) {
    list.push_back({{"key", agent->key},
                    {"name", agent->name},
                    {"detected", detected},
                    {"projectFolder", textOrNull(agent->projectFolder)},
                    {"globalFolder", globalFolder ? Json(globalFolder->string()) : Json()}});
    table.rows.push_back({styled(detected ? Style::Good : Style::Plain,
                                 fmt::format("{} {}", detected ? '*' : ' ', agent->key)),
                          agent->projectFolder.empty() ? none : agent->projectFolder,
                          globalFolder ? environment.display(*globalFolder) : none});
  }
  if (terminal.wantsJson()) {
    terminal.json(list);
  } else if (rows.empty()) {
    terminal.note("No agent was detected. `skills runtimes` lists all that `-a` can name.");
  } else {
    terminal.print(table);
    if (findIf(rows, [](const AgentRow& row) { return row.detected; }) != nullptr) {
      terminal.say(styled(Style::Faint, "* detected on this machine or in this project"));
    }
  }
}

void presentCreated(Terminal& terminal, std::string_view file, bool dryRun) {
  terminal.print(styled(Style::Good, dryRun ? "Would create " : "Created ") + file);
}

}  // namespace skills
