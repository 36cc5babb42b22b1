#include <fmt/format.h>

#include <limits>
#include <set>

#include "index/tuf/canonical_json.hpp"
#include "index/tuf/errors.hpp"
#include "index/tuf/metadata.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills::tuf {
namespace {

constexpr std::string_view roleFileSuffix = ".json";

std::int64_t atLeast(const JsonReader& value, std::int64_t least) {
  const std::int64_t number = value.integer();
  if (number < least) {
    value.fail(fmt::format("must be at least {}", least));
  }
  return number;
}

/// Reads what all roles share, and leaves the rest of the signed part to `readBody`.
template <typename Document>
// NOLINTNEXTLINE(performance-unnecessary-value-param): the check misses the move at the end.
Document parse(std::string bytes, std::string_view type, std::string_view role,
               void (*readBody)(const JsonReader&, Document&)) {
  const JsonOrigin origin{fmt::format("the {} metadata", printableLine(role)), ExitCode::Unverified,
                          tamperingHint};
  const Json json = parseJson(bytes, origin);
  const JsonReader envelope(json, origin);
  const JsonReader body = envelope.at("signed");
  if (body.at("_type").string() != type) {
    body.at("_type").fail(fmt::format("must be \"{}\"", type));
  }
  if (!body.at("spec_version").string().starts_with("1.")) {
    body.at("spec_version").fail("must be 1.x");
  }

  Document document;
  document.version = atLeast(body.at("version"), 1);
  if (document.version == std::numeric_limits<std::int64_t>::max()) {
    body.at("version").fail("leaves no room for a next one");
  }
  const auto expires = parseTime(body.at("expires").string());
  if (!expires) {
    body.at("expires").fail("must be a time");
  }
  document.expires = *expires;
  if (const auto custom = body.find("custom")) {
    document.custom = compactJson(custom->value());
  }
  for (const JsonReader& signature : envelope.at("signatures").elements()) {
    if (!document.signatures.emplace(signature.at("keyid").string(), signature.at("sig").string()).second) {
      signature.fail("repeats a key ID");
    }
  }
  readBody(body, document);
  document.signedBytes = canonicalJson(body.value());
  document.bytes = std::move(bytes);
  return document;
}

ByName<PublicKey> readKeys(const JsonReader& keys) {
  ByName<PublicKey> result;
  for (const auto& [id, key] : keys.members()) {
    result[id] = {key.at("keytype").string(), key.at("scheme").string(), key.at("keyval").stringOr("public")};
  }
  return result;
}

Signers readSigners(const JsonReader& role, const ByName<PublicKey>& keys) {
  Signers signers{.threshold = atLeast(role.at("threshold"), 1)};
  std::set<std::string> seen;
  for (const JsonReader& element : role.at("keyids").elements()) {
    const std::string id = element.string();
    if (!seen.insert(id).second) {
      element.fail("repeats a key ID");
    }
    if (const auto key = keys.find(id); key != keys.end()) {
      signers.keys.insert(*key);
    }
  }
  return signers;
}

FileFacts readFacts(const JsonReader& file) {
  FileFacts facts;
  if (const auto length = file.find("length")) {
    facts.length = atLeast(*length, 0);
  }
  if (const auto hashes = file.find("hashes")) {
    for (const auto& [algorithm, hash] : hashes->members()) {
      facts.hashes[algorithm] = hash.string();
    }
    if (facts.hashes.empty()) {
      hashes->fail("must not be empty");
    }
  }
  return facts;
}

MetadataFile readMetadataFile(const JsonReader& file) {
  return {atLeast(file.at("version"), 1), readFacts(file)};
}

void readRoot(const JsonReader& body, Root& root) {
  root.consistentSnapshot = body.booleanOr("consistent_snapshot", false);
  const ByName<PublicKey> keys = readKeys(body.at("keys"));
  for (const char* role : {rootRole, timestampRole, snapshotRole, targetsRole}) {
    root.roles[role] = readSigners(body.at("roles").at(role), keys);
  }
}

void readTimestamp(const JsonReader& body, Timestamp& timestamp) {
  timestamp.snapshot = readMetadataFile(body.at("meta").at("snapshot.json"));
}

void readSnapshot(const JsonReader& body, Snapshot& snapshot) {
  for (const auto& [name, file] : body.at("meta").members()) {
    if (!name.ends_with(roleFileSuffix)) {
      file.fail("is not a role's file");
    }
    snapshot.roles.emplace_hint(snapshot.roles.end(), name.substr(0, name.size() - roleFileSuffix.size()),
                                readMetadataFile(file));
  }
}

Delegation readDelegation(const JsonReader& role, const ByName<PublicKey>& keys) {
  if (role.find("paths").has_value() == role.find("path_hash_prefixes").has_value()) {
    role.fail("must have either paths or path_hash_prefixes");
  }
  return {role.at("name").string(), readSigners(role, keys), role.at("terminating").boolean(),
          role.stringsAt("paths"), role.stringsAt("path_hash_prefixes")};
}

void readDelegations(const JsonReader& delegations, Targets& targets) {
  const ByName<PublicKey> keys = readKeys(delegations.at("keys"));
  if (const auto bins = delegations.find("succinct_roles")) {
    const std::int64_t bits = atLeast(bins->at("bit_length"), 1);
    if (bits > 32 || delegations.find("roles")) {
      bins->fail("must have at most 32 bits, and no named roles beside it");
    }
    targets.bins = {bins->at("name_prefix").string(), static_cast<unsigned>(bits), readSigners(*bins, keys)};
    return;
  }
  // A delegated role's file must not take the place of another's.
  std::set<std::string> taken{"", rootRole, timestampRole, snapshotRole, targetsRole};
  for (const JsonReader& role : delegations.at("roles").elements()) {
    targets.delegations.push_back(readDelegation(role, keys));
    if (!taken.insert(targets.delegations.back().role).second) {
      role.fail("has a name that is reserved or repeated");
    }
  }
}

void readTargets(const JsonReader& body, Targets& targets) {
  for (const auto& [path, file] : body.at("targets").members()) {
    FileFacts facts = readFacts(file);
    if (!facts.length || facts.hashes.empty()) {
      file.fail("must have a length and hashes");
    }
    targets.files.emplace_hint(targets.files.end(), path, std::move(facts));
  }
  if (const auto delegations = body.find("delegations")) {
    readDelegations(*delegations, targets);
  }
}

}  // namespace

Root parseRoot(std::string bytes) {
  return parse(std::move(bytes), rootRole, rootRole, readRoot);
}

Timestamp parseTimestamp(std::string bytes) {
  return parse(std::move(bytes), timestampRole, timestampRole, readTimestamp);
}

Snapshot parseSnapshot(std::string bytes) {
  return parse(std::move(bytes), snapshotRole, snapshotRole, readSnapshot);
}

Targets parseTargets(std::string bytes, std::string_view role) {
  return parse(std::move(bytes), targetsRole, role, readTargets);
}

}  // namespace skills::tuf
