// What a registry serves, as it is read before and after its signatures are checked.
#include "index/catalog/shards.hpp"
#include "index/file_bundle.hpp"
#include "index/registry_client.hpp"
#include "index/tuf/metadata.hpp"
#include "registry-schema/plugins/plugin_document.hpp"
#include "support/files/gzip.hpp"
#include "tests/fuzz/targets/targets.hpp"

namespace skills::fuzz {
namespace {

void readRoot(const std::string& bytes) {
  const tuf::Root root = tuf::parseRoot(bytes);
  for (const auto& [role, signers] : root.roles) {
    root.countSignatures(signers);
  }
  parseRegistryRoot(bytes, "input");
}

void readTargets(const std::string& bytes) {
  const tuf::Targets role = tuf::parseTargets(bytes, tuf::targetsRole);
  for (const auto& [path, facts] : role.files) {
    facts.matches(bytes);
    attempt([&, &target = path, &known = facts] { tuf::hashedName(target, known); });
  }
  for (const tuf::Delegation& delegation : role.delegations) {
    delegation.covers("plugins/pdf.json");
    require(tuf::versionedName(delegation.role, 1).find('/') == std::string::npos,
            "a role names no other folder");
  }
  if (role.bins) {
    require(role.bins->indexOf("plugins/pdf.json") < role.bins->count(), "a path falls in one of the bins");
  }
}

void readPluginDocument(std::string_view input) {
  const std::string text = writePluginDocument(parsePluginDocument(input, "input"));
  require(mustAccept([&] { return writePluginDocument(parsePluginDocument(text, "copy")); }) == text,
          "a plugin's document reads back");
}

}  // namespace

void fuzzRegistry(std::string_view input) {
  const std::string bytes(input);
  attempt([&] { readRoot(bytes); });
  attempt([&] { tuf::parseTimestamp(bytes); });
  attempt([&] { tuf::parseSnapshot(bytes); });
  attempt([&] { readTargets(bytes); });
  attempt([&] { readPluginDocument(input); });
  attempt([&] { unpackBundle(input, "input"); });
  std::string shard;
  GzipWriter gzip([&](std::string_view chunk) { shard += chunk; });
  gzip.write(input);
  gzip.finish();
  attempt([&] { decodeShard(shard, {}); });
}

}  // namespace skills::fuzz
