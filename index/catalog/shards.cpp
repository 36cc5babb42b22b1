#include "index/catalog/shards.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include "support/files/gzip.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

constexpr int shardFormatVersion = 1;
constexpr unsigned maxShardBits = 16;
constexpr std::uint64_t fewestPluginsInAShard = 32;
constexpr std::string_view pathPrefix = "catalog/";

Json toJson(CatalogEntry entry) {
  Json plugin = Json::object();
  const auto add = [](Json& object, const char* key, auto& value) {
    if (!value.empty()) {
      object[key] = std::move(value);
    }
  };
  add(plugin, "name", entry.name);
  add(plugin, "version", entry.version);
  add(plugin, "description", entry.description);
  add(plugin, "category", entry.category);
  add(plugin, "keywords", entry.keywords);
  for (const auto& [key, list] : {std::pair{"skills", &entry.skills}, {"parts", &entry.parts}}) {
    for (CatalogSkill& skill : *list) {
      Json& object = plugin[key].emplace_back(Json::object());
      object["name"] = std::move(skill.name);
      add(object, "description", skill.description);
    }
  }
  return plugin;
}

CatalogEntry readEntry(const JsonReader& plugin) {
  CatalogEntry entry{.name = plugin.at("name").string(),
                     .version = plugin.stringOr("version"),
                     .description = plugin.stringOr("description"),
                     .category = plugin.stringOr("category"),
                     .keywords = plugin.stringsAt("keywords")};
  for (const auto& [key, list] : {std::pair{"skills", &entry.skills}, {"parts", &entry.parts}}) {
    for (const JsonReader& skill : plugin.elementsAt(key)) {
      list->push_back({skill.at("name").string(), skill.stringOr("description")});
    }
  }
  return entry;
}

}  // namespace

std::uint32_t catalogHash(std::string_view name) {
  const auto bytes = Digest::of(name).bytes;
  return std::uint32_t{bytes[0]} << 24 | std::uint32_t{bytes[1]} << 16 | std::uint32_t{bytes[2]} << 8 |
         bytes[3];
}

ShardId ShardId::of(std::string_view name, unsigned bits) {
  return {bits, static_cast<std::uint32_t>(std::uint64_t{catalogHash(name)} >> (32 - bits))};
}

std::optional<ShardId> ShardId::parse(std::string_view path) {
  const auto dash = path.find('-');
  if (!path.starts_with(pathPrefix) || dash == std::string_view::npos) {
    return std::nullopt;
  }
  ShardId id;
  std::from_chars(path.data() + pathPrefix.size(), path.data() + dash, id.bits);
  std::from_chars(path.data() + dash + 1, path.data() + path.size(), id.index, 16);
  if (id.bits > maxShardBits || id.index >> id.bits != 0 || id.path() != path) {
    return std::nullopt;
  }
  return id;
}

std::string ShardId::path() const {
  return fmt::format("{}{}-{:04x}.json.gz", pathPrefix, bits, index);
}

unsigned shardBitsFor(std::uint64_t pluginCount) {
  const auto log2 = [](std::uint64_t value) { return static_cast<unsigned>(std::bit_width(value | 1U)) - 1; };
  return std::min({log2(pluginCount / fewestPluginsInAShard), (log2(pluginCount) + 5) / 2, maxShardBits});
}

std::string encodeShard(std::vector<CatalogEntry> entries) {
  std::ranges::sort(entries, {}, &CatalogEntry::name);
  Json document = {{"formatVersion", shardFormatVersion}, {"plugins", Json::array()}};
  for (CatalogEntry& entry : entries) {
    document["plugins"].push_back(toJson(withinBounds(std::move(entry))));
  }
  const std::string text = compactJson(document);
  limits::enforce(shardBytes, text.size(), "the catalogue", ExitCode::Refused);
  std::string bytes;
  GzipWriter gzip([&](std::string_view chunk) { bytes += chunk; });
  gzip.write(text);
  gzip.finish();
  return bytes;
}

std::vector<CatalogEntry> decodeShard(std::string_view bytes, const ShardId& id) {
  const JsonOrigin origin{id.path(), ExitCode::Unverified, "tell the registry's owner"};
  std::string text;
  GzipReader gzip(Blob(std::string(bytes)), shardBytes, origin.name);
  for (auto piece = gzip.next(); !piece.empty(); piece = gzip.next()) {
    text += piece;
  }
  const Json json = parseJson(text, origin);
  const JsonReader document(json, origin);
  document.requireFormatVersion(shardFormatVersion);
  std::vector<CatalogEntry> entries;
  for (const JsonReader& plugin : document.at("plugins").elements()) {
    CatalogEntry entry = readEntry(plugin);
    if (ShardId::of(entry.name, id.bits) != id) {
      plugin.fail("belongs in another shard");
    }
    if (entry.name <= (entries.empty() ? std::string_view() : entries.back().name)) {
      plugin.fail("has a name that is empty, repeated or out of order");
    }
    entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace skills
