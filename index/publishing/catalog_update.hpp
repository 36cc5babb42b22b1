#pragma once

#include <map>
#include <string>

#include "index/publishing/owned_registry.hpp"

namespace skills {

/// Rewrites the shards that hold the `changed` plugins; or all, split further, if a registry of `pluginCount`
/// needs more of them.
void updateCatalog(OwnedRegistry& registry, Publication& publication, std::uint64_t pluginCount,
                   const std::map<std::string, PluginDocument>& changed);

}  // namespace skills
