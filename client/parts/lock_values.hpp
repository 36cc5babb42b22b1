#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/model/locked_plugin.hpp"
#include "support/digest.hpp"
#include "support/json/json_fwd.hpp"

/// The small values of a lock's entry.
namespace skills {

class JsonReader;

void setUnlessEmpty(auto& object, const char* key, const auto& value) {
  if (!value.empty()) {
    object[key] = value;
  }
}
void setIfTrue(Json& object, const char* key, bool value);
void setIfKnown(Json& object, const char* key, const std::optional<Digest>& digest);
Digest readDigest(const JsonReader& value);
std::optional<Digest> readDigestAt(const JsonReader& object, std::string_view key);
RelativePath readPath(std::string_view text, const JsonReader& place);
/// The member "layout" of an entry of the lock or the manifest.
PluginLayout readLayout(const JsonReader& entry);
std::map<std::string, std::string> readOptions(const JsonReader& entry);
/// Those of a part, which default to its plugin's.
std::vector<std::string> readAgents(const JsonReader& part, const LockedPlugin& plugin);

}  // namespace skills
