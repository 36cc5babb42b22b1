#include "index/publishing/catalog_update.hpp"

#include <vector>

#include "index/catalog/shards.hpp"
#include "index/publishing/bins.hpp"

namespace skills {
namespace {

using Documents = std::map<std::string, PluginDocument>;
using Shards = std::map<ShardId, std::vector<CatalogEntry>>;

/// A plugin with no version that may be installed is left out.
void addEntry(Shards& shards, unsigned bits, const PluginDocument& document) {
  const PublishedVersion* latest = document.latest();
  if (latest == nullptr) {
    return;
  }
  const PluginListing& listing = document.listing;
  CatalogEntry entry{listing.name, latest->version, listing.description, listing.category, listing.keywords};
  for (const PublishedSkill& skill : latest->skills) {
    entry.skills.push_back({skill.name, skill.description});
  }
  for (const PublishedPart& part : latest->parts) {
    entry.parts.push_back({part.name, part.description});
  }
  shards[ShardId::of(listing.name, bits)].push_back(std::move(entry));
}

}  // namespace

void updateCatalog(OwnedRegistry& registry, Publication& publication, std::uint64_t pluginCount,
                   const Documents& changed) {
  FolderRegistry& present = registry.present();
  const unsigned oldBits = shardBitsFor(layout::pluginCount(present.trust().snapshot()));
  const unsigned newBits = shardBitsFor(pluginCount);

  std::map<ShardId, std::vector<const PluginDocument*>> byOldShard;
  for (const auto& [name, document] : changed) {
    byOldShard[ShardId::of(name, oldBits)].push_back(&document);
  }
  for (std::uint32_t index = 0; newBits != oldBits && index < 1U << oldBits; ++index) {
    byOldShard.try_emplace({oldBits, index});
  }

  TargetChanges changes;
  for (const auto& [oldShard, documents] : byOldShard) {
    Shards shards;
    if (const auto facts = present.updater().findTarget(oldShard.path())) {
      changes[oldShard.path()] = {};
      for (CatalogEntry& entry :
           decodeShard(present.readTarget(oldShard.path(), *facts, shardBytes), oldShard)) {
        if (!changed.contains(entry.name)) {
          shards[ShardId::of(entry.name, newBits)].push_back(std::move(entry));
        }
      }
    }
    for (const PluginDocument* document : documents) {
      addEntry(shards, newBits, *document);
    }
    for (auto& [id, entries] : shards) {
      changes[id.path()] = {publication.writeTarget(id.path(), encodeShard(std::move(entries)))};
    }
  }
  updateBins(registry, publication, layout::catalogRole, pluginCount, changes);
}

}  // namespace skills
