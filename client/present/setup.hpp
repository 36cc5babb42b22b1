#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cache/item.hpp"
#include "client/agents/agent_table.hpp"
#include "client/present/user_session.hpp"
#include "client/sources/marketplace.hpp"
#include "client/sources/web/public_directory.hpp"
#include "client/workspace/policy.hpp"
#include "client/workspace/suggestions.hpp"

/// The results of `cache`, `config`, `runtimes`, `init`, `marketplace` and the searches.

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

void presentConfig(Terminal& terminal, const Environment& environment, const std::vector<ConfigRow>& rows,
                   const std::vector<StatedRule>& policy);
void presentConfigValue(Terminal& terminal, const ConfigValue& value);
void presentConfigChange(Terminal& terminal, std::string_view key, const ConfigValue& value, bool dryRun);

struct AgentRow {
  const Agent* agent;
  bool detected;
  std::optional<Path> globalFolder;
};

void presentAgents(Terminal& terminal, Environment environment, const std::vector<AgentRow>& rows);

void presentCreated(Terminal& terminal, std::string_view file, bool dryRun);

/// What a search found in the marketplaces, then in the public directory.
void presentListings(Terminal& terminal, const std::vector<Listing>& listings,
                     const std::vector<DirectoryHit>& hits);

/// For when nobody can be asked. It goes to stderr.
void presentSuggestions(Terminal& terminal, const std::vector<SuggestedSource>& suggestions);
void presentMarketplaces(Terminal& terminal, const std::vector<KnownMarketplace>& marketplaces);

struct AddedMarketplace {
  MarketplaceSpec spec;
  MarketplaceSummary summary;
  /// Its first plugins.
  std::vector<Listing> listings;
};

void presentAddedMarketplace(Terminal& terminal, const AddedMarketplace& added, bool dryRun);
/// `commands` install the plugins that the agent has from them.
void presentImportedMarketplaces(Terminal& terminal, const std::vector<AddedMarketplace>& added,
                                 const std::vector<std::string>& commands, bool dryRun);

struct MarketplaceUpdate {
  std::string name;
  std::uint64_t plugins = 0;
  std::optional<Error> failure;
};

/// Each is shown as it ends, since the next may take a while.
void presentMarketplaceUpdate(Terminal& terminal, const MarketplaceUpdate& update);
void presentMarketplaceUpdatesAsJson(Terminal& terminal, const std::vector<MarketplaceUpdate>& updates);

}  // namespace skills
