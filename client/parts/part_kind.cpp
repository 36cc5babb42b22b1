#include "client/parts/part_kind.hpp"

#include <fmt/format.h>

#include "client/model/records.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {

const std::vector<const PartKind*>& partKinds() {
  static const std::vector kinds{&skillParts(), &serverParts(), &commandParts(), &subagentParts()};
  return kinds;
}

const PartKind& kindOf(const Part& part) {
  return *partKinds().at(static_cast<std::size_t>(part.kind));
}

Installation layOutParts(const LockedPlugin& plugin, std::span<const Part> parts, const Scope& scope,
                         const Environment& environment) {
  Installation installation{.id = plugin.id, .copy = plugin.copy};
  for (const Part& part : parts) {
    kindOf(part).layOut(plugin, part, scope, environment, installation);
  }
  // Agents that share a file share its entry, and servers share their plugin's files.
  std::set<std::string> seen;
  std::erase_if(installation.settings,
                [&](const Setting& each) { return !seen.insert(settingIdentity(each)).second; });
  std::erase_if(installation.placements,
                [&](const Placement& each) { return !each.isSkill() && !seen.insert(each.key()).second; });
  return installation;
}

void setIfTrue(Json& object, const char* key, bool value) {
  if (value) {
    object[key] = true;
  }
}

Digest readDigest(const JsonReader& value) {
  const auto digest = Digest::parse(value.string());
  if (!digest) {
    value.fail("must be \"sha256:\" and 64 hex digits");
  }
  return *digest;
}

std::optional<Digest> readDigestAt(const JsonReader& object, std::string_view key) {
  const auto value = object.find(key);
  return value ? std::optional(readDigest(*value)) : std::nullopt;
}

RelativePath readPath(std::string_view text, const JsonReader& place) {
  const auto path = RelativePath::parse(text);
  if (!path) {
    place.fail(fmt::format("names the path \"{}\", which leaves its folder", printableLine(text)));
  }
  return *path;
}

std::vector<std::string> readAgents(const JsonReader& part, const LockedPlugin& plugin) {
  return part.find("runtimes") ? part.stringsAt("runtimes") : plugin.agents;
}

}  // namespace skills
