#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "index/catalog/entry.hpp"
#include "support/digest.hpp"
#include "support/limits.hpp"

namespace skills {

constexpr limits::Limit shardBytes{"size of a catalogue shard", 16ULL << 20, true};

/// The first 32 bits of the SHA-256 of a plugin's name.
std::uint32_t catalogHash(std::string_view name);

/// One of a catalogue's 2^`bits` shards: the plugins whose hash starts with the `bits` bits of `index`.
struct ShardId {
  unsigned bits = 0;
  std::uint32_t index = 0;

  static ShardId of(std::string_view name, unsigned bits);
  /// The reverse of `path`.
  static std::optional<ShardId> parse(std::string_view path);
  /// The TUF target: "catalog/8-00a3.json.gz".
  std::string path() const;

  auto operator<=>(const ShardId&) const = default;
};

/// Both the number and the size of shards grow with the square root of a large catalogue: 1 shard for up to
/// 63 plugins, 256 for 10,000 and 4,096 for a million. A shard with no entry need not be published.
unsigned shardBitsFor(std::uint64_t pluginCount);

/// Gzipped JSON, in order of name. The same entries give the same bytes. Long descriptions are shortened.
std::string encodeShard(std::vector<CatalogEntry> entries);
/// Throws `Unverified` for a shard that is malformed, past a limit, or holds another shard's plugin.
std::vector<CatalogEntry> decodeShard(std::string_view bytes, const ShardId& id);

/// A shard as signed metadata lists it.
struct ShardListing {
  ShardId id;
  Digest digest;
  std::uint64_t size = 0;
};

}  // namespace skills
