#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "client/sources/marketplace.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// The user's `config.json`.
struct Config {
  std::vector<MarketplaceSpec> marketplaces;
  /// The agents to install for when a command names none. Empty leaves it to detection.
  std::vector<std::string> defaultAgents;
  /// Whether `find` may send its words to the public directory.
  bool publicDirectory = true;
  /// Past this size the cache prunes itself.
  std::uint64_t cacheBytes = 1ULL << 30;
};

Path configFile(const Environment& environment);
/// The defaults if there is no file. A damaged or newer file is an error, never read as empty. So is a
/// mistyped key, unless the file is read in order to repair the setting that `repairing` names.
Config loadConfig(const Environment& environment, const std::string& repairing = {});
/// Reads, changes and writes the file under a lock. Keys that this version does not know stay, but for
/// mistyped forms of `repairing`.
void updateConfig(const Environment& environment, const std::function<void(Config&)>& change,
                  const std::string& repairing = {});

/// "500MB", "2 GiB", "1024". Units count in 1024s.
std::optional<std::uint64_t> parseByteSize(std::string_view text);

}  // namespace skills
