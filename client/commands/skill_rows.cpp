#include "client/commands/skill_rows.hpp"

#include "client/agents/destinations.hpp"
#include "client/peer/peer_source.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"

namespace skills {

Json textOrNull(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json skillRowToJson(const InventoryRow& row, const Scope& scope) {
  const Family* family = row.family;
  const PeerSource source = family == nullptr
                                ? PeerSource()
                                : peerSourceOf(*family, scope.kind == Scope::Kind::Project ? scope.root : "");
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(20);
  json["name"] = row.name;
  json["path"] = textOrNull(row.places.empty() ? "" : row.places.front().string());
  json["scope"] = scope.kindName();
  json["agents"] = agentNames(row.agents);
  json["source"] = textOrNull(source.source);
  json["sourceUrl"] = textOrNull(source.url);
  json["sourceType"] = textOrNull(source.type);
  json["plugin"] = textOrNull(family == nullptr ? "" : family->name);
  json["version"] = textOrNull(family == nullptr             ? ""
                               : family->pin.version.empty() ? family->revision()
                                                             : family->pin.version);
  json["trust"] = textOrNull(family == nullptr || family->keeper == Family::Keeper::OtherTool
                                 ? ""
                                 : std::string(describe(family->trust)));
  json["managed"] = family != nullptr && family->keeper != Family::Keeper::OtherTool;
  Json& destinations = json["destinations"] = Json::array();
  for (const fs::path& place : row.places) {
    destinations.push_back(place.string());
  }
  return json;
}

}  // namespace skills
