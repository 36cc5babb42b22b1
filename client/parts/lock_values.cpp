#include "client/parts/lock_values.hpp"

#include <fmt/format.h>

#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {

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

PluginLayout readLayout(const JsonReader& entry) {
  const auto word = entry.find("layout");
  const auto layout = word ? parseLayout(word->string()) : std::nullopt;
  if (word && !layout) {
    word->fail(R"(must be "loose" or "plugin")");
  }
  return layout.value_or(PluginLayout::Unset);
}

std::map<std::string, std::string> readOptions(const JsonReader& entry) {
  std::map<std::string, std::string> options;
  for (const auto& [key, value] : entry.membersAt("options")) {
    options[key] =
        value.value().is_number() || value.value().is_boolean() ? compactJson(value.value()) : value.string();
  }
  std::erase_if(options, [](const auto& each) { return each.second.empty(); });
  return options;
}

std::vector<std::string> readAgents(const JsonReader& part, const LockedPlugin& plugin) {
  return part.find("runtimes") ? part.stringsAt("runtimes") : plugin.agents;
}

void setIfKnown(Json& object, const char* key, const std::optional<Digest>& digest) {
  if (digest) {
    object[key] = digest->text();
  }
}

}  // namespace skills
