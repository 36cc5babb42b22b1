#include "index/tuf/metadata_writer.hpp"

#include "index/tuf/canonical_json.hpp"
#include "support/json/json.hpp"

namespace skills::tuf {
namespace {

constexpr const char* specVersion = "1.0.31";

/// For a key that is known to be new: `object[key]` would search all the others first.
void appendMember(Json& object, std::string key, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(std::move(key), std::move(value));
}

/// An object copies its members when it grows, since their keys are constant.
Json objectWithRoom(std::size_t members) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(members);
  return object;
}

Json startBody(const Metadata& metadata, const char* type) {
  Json body = objectWithRoom(8);
  body["_type"] = type;
  body["spec_version"] = specVersion;
  body["version"] = metadata.version;
  body["expires"] = formatTime(metadata.expires);
  if (!metadata.custom.empty()) {
    body["custom"] = parseJson(metadata.custom, {"the custom metadata"});
  }
  return body;
}

Json describe(const FileFacts& facts) {
  Json file = objectWithRoom(facts.hashes.empty() ? 1 : 3);
  if (!facts.hashes.empty()) {
    file["hashes"] = facts.hashes;
  }
  if (facts.length) {
    file["length"] = *facts.length;
  }
  return file;
}

Json describe(const MetadataFile& file) {
  Json json = describe(file.facts);
  json["version"] = file.version;
  return json;
}

/// Also adds the signers' keys to `keys`.
Json describe(const Signers& signers, Json& keys) {
  Json ids = Json::array();
  for (const auto& [id, key] : signers.keys) {
    ids.push_back(id);
    keys[id] = key.json();
  }
  return {{"keyids", std::move(ids)}, {"threshold", signers.threshold}};
}

Json describeDelegations(const Targets& targets) {
  Json keys = Json::object();
  if (targets.bins) {
    Json bins = describe(targets.bins->signers, keys);
    bins["bit_length"] = targets.bins->bits;
    bins["name_prefix"] = targets.bins->prefix;
    return {{"keys", std::move(keys)}, {"succinct_roles", std::move(bins)}};
  }
  Json roles = Json::array();
  for (const Delegation& delegation : targets.delegations) {
    Json role = describe(delegation.signers, keys);
    role["name"] = delegation.role;
    role["terminating"] = delegation.terminating;
    if (delegation.hashPrefixes.empty()) {
      role["paths"] = delegation.patterns;
    } else {
      role["path_hash_prefixes"] = delegation.hashPrefixes;
    }
    roles.push_back(std::move(role));
  }
  return {{"keys", std::move(keys)}, {"roles", std::move(roles)}};
}

}  // namespace

Json bodyOf(const Root& root) {
  Json keys = Json::object();
  Json roles = Json::object();
  for (const auto& [role, signers] : root.roles) {
    roles[role] = describe(signers, keys);
  }
  Json body = startBody(root, rootRole);
  body["consistent_snapshot"] = root.consistentSnapshot;
  body["keys"] = std::move(keys);
  body["roles"] = std::move(roles);
  return body;
}

Json bodyOf(const Timestamp& timestamp) {
  Json body = startBody(timestamp, timestampRole);
  body["meta"]["snapshot.json"] = describe(timestamp.snapshot);
  return body;
}

Json bodyOf(const Snapshot& snapshot) {
  Json roles = objectWithRoom(snapshot.roles.size());
  for (const auto& [role, file] : snapshot.roles) {
    appendMember(roles, role + ".json", describe(file));
  }
  Json body = startBody(snapshot, snapshotRole);
  body["meta"] = std::move(roles);
  return body;
}

Json bodyOf(const Targets& targets) {
  Json files = objectWithRoom(targets.files.size());
  for (const auto& [path, facts] : targets.files) {
    appendMember(files, path, describe(facts));
  }
  Json body = startBody(targets, targetsRole);
  if (targets.bins || !targets.delegations.empty()) {
    body["delegations"] = describeDelegations(targets);
  }
  body["targets"] = std::move(files);
  return body;
}

std::string signBody(Json body, const std::vector<SigningKey>& keys, ByName<std::string> earlier) {
  const std::string signedBytes = canonicalJson(body);
  for (const SigningKey& key : keys) {
    earlier[key.id()] = key.sign(signedBytes);
  }
  Json signatures = Json::array();
  for (const auto& [id, signature] : earlier) {
    signatures.push_back({{"keyid", id}, {"sig", signature}});
  }
  Json file = objectWithRoom(2);
  file["signatures"] = std::move(signatures);
  file["signed"] = std::move(body);
  return compactJson(file);
}

Signers signersOf(const std::vector<SigningKey>& keys, std::int64_t threshold) {
  Signers signers{.threshold = threshold};
  for (const SigningKey& key : keys) {
    signers.keys[key.id()] = key.publicKey();
  }
  return signers;
}

}  // namespace skills::tuf
