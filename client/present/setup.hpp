#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cache/item.hpp"
#include "client/agents/agent_table.hpp"
#include "client/ui/terminal.hpp"

/// The results of `cache`, `config`, `runtimes` and `init`.
namespace skills {

void presentCache(Terminal& terminal, const Environment& environment, const std::vector<CacheItem>& items,
                  std::uint64_t maxBytes);
void presentRemovedFromCache(Terminal& terminal, const std::vector<CacheItem>& removed, bool dryRun);

/// Words, a switch, or a size in bytes.
using ConfigValue = std::variant<std::vector<std::string>, bool, std::uint64_t>;

struct ConfigRow {
  std::string key;
  std::string meaning;
  ConfigValue value;
};

void presentConfig(Terminal& terminal, const Environment& environment, const std::vector<ConfigRow>& rows);
void presentConfigValue(Terminal& terminal, const ConfigValue& value);
void presentConfigChange(Terminal& terminal, std::string_view key, const ConfigValue& value, bool dryRun);

struct AgentRow {
  const Agent* agent;
  bool detected;
  std::optional<fs::path> globalFolder;
};

void presentAgents(Terminal& terminal, Environment environment, const std::vector<AgentRow>& rows);

void presentCreated(Terminal& terminal, std::string_view file, bool dryRun);

}  // namespace skills
