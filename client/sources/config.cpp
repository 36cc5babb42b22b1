#include "client/sources/config.hpp"

#include <algorithm>

#include "support/collections.hpp"
#include "support/files/file_lock.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"
#include "support/text/typos.hpp"

namespace skills {
namespace {

constexpr std::int64_t configFormatVersion = 1;

JsonOrigin configOrigin(const Environment& environment) {
  return {.name = environment.display(configFile(environment))};
}

Json readDocument(const Environment& environment) {
  const auto bytes = readFileIfExists(configFile(environment), limits::manifestBytes.value);
  return bytes ? parseEditedJson(*bytes, configOrigin(environment))
               : Json{{"formatVersion", configFormatVersion}};
}

std::uint64_t readByteSize(const JsonReader& value) {
  const auto size = parseByteSize(value.value().is_string() ? value.string() : compactJson(value.value()));
  if (!size) {
    value.fail("must be a number of bytes, or a size such as \"500MB\"");
  }
  return *size;
}

void refuseTypos(const Json& document, JsonOrigin origin) {
  origin.hint = "correct the file; `skills config set` and `unset` also drop a mistyped form of their key";
  std::map<std::string, std::string> elsewhere{{"policy", "in skills.json"}};
  for (const char* rule : {"allowedSources", "signedOnly", "requireRevocationCheck", "minimumReleaseAge"}) {
    elsewhere[rule] = "in a policy";
  }
  JsonReader(document, origin)
      .refuseMistypedKeys(
          {"formatVersion", "marketplaces", "defaultRuntimes", "publicDirectory", "cacheSize"}, elsewhere);
}

Config interpret(const Json& document, const Environment& environment, const std::string& repairing) {
  const JsonOrigin origin = configOrigin(environment);
  const JsonReader reader(document, origin);
  if (reader.find("formatVersion")) {
    reader.requireFormatVersion(configFormatVersion);
  }
  if (repairing.empty()) {
    refuseTypos(document, origin);
  }
  Config config;
  for (const auto& [name, value] : reader.membersAt("marketplaces")) {
    config.marketplaces.push_back(readMarketplaceSpec(name, value, environment.configFolder()));
  }
  config.defaultAgents = reader.stringsAt("defaultRuntimes");
  config.publicDirectory = reader.booleanOr("publicDirectory", config.publicDirectory);
  if (const auto size = reader.find("cacheSize")) {
    config.cacheBytes = readByteSize(*size);
  }
  return config;
}

/// Leaves a key as it was written unless its value changed, and drops one that went back to its default.
template <typename Value>
void storeSetting(Json& document, const char* key, Value Config::*member, const Config& before,
                  const Config& after) {
  if (after.*member == before.*member) {
    return;
  }
  if (after.*member == Config{}.*member) {
    document.erase(key);
  } else {
    document[key] = after.*member;
  }
}

void storeMarketplaces(Json& document, const Config& before, const Config& after) {
  for (const MarketplaceSpec& old : before.marketplaces) {
    if (!findNamed(after.marketplaces, old.name)) {
      document["marketplaces"].erase(old.name);
    }
  }
  for (const MarketplaceSpec& spec : after.marketplaces) {
    if (!contains(before.marketplaces, spec)) {
      writeMarketplaceSpec(spec, document["marketplaces"][spec.name]);
    }
  }
}

}  // namespace

Path configFile(const Environment& environment) {
  return environment.configFolder() / "config.json";
}

Config loadConfig(const Environment& environment, const std::string& repairing) {
  return interpret(readDocument(environment), environment, repairing);
}

void updateConfig(const Environment& environment, const std::function<void(Config&)>& change,
                  const std::string& repairing) {
  const auto lock = FileLock::acquire(environment.stateFolder() / "config.lock", FileLock::Mode::Exclusive);
  Json document = readDocument(environment);
  const Config before = interpret(document, environment, repairing);
  Config after = before;
  change(after);

  for (auto member = document.begin(); member != document.end();) {
    const bool isSlip =
        !repairing.empty() && member.key() != repairing && intendedKey(member.key(), {repairing}) != nullptr;
    member = isSlip ? document.erase(member) : std::next(member);
  }
  document["formatVersion"] = configFormatVersion;
  storeMarketplaces(document, before, after);
  storeSetting(document, "defaultRuntimes", &Config::defaultAgents, before, after);
  storeSetting(document, "publicDirectory", &Config::publicDirectory, before, after);
  storeSetting(document, "cacheSize", &Config::cacheBytes, before, after);
  // People link this file into a dotfiles repository, and the link should stay.
  replaceFile(realPath(configFile(environment)), prettyJson(document), Durability::Synced);
}

std::optional<std::uint64_t> parseByteSize(std::string_view text) {
  text = trim(text);
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto number = parseUnsigned(text.substr(0, digits));
  const std::string unit = lowerAscii(trim(text.substr(digits)));
  unsigned shift = 0;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool matches = unit == prefix || unit == prefix + "b" || (shift > 0 && unit == prefix + "ib");
    if (matches && number && *number <= (std::uint64_t{INT64_MAX} >> shift)) {
      return *number << shift;
    }
    shift += 10;
  }
  return std::nullopt;
}

}  // namespace skills
