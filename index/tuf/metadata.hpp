#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "index/tuf/public_key.hpp"
#include "support/digest.hpp"
#include "support/time.hpp"

/// The documents of The Update Framework 1.0, with the succinct hashed bins of TAP 15.
namespace skills::tuf {

constexpr const char* rootRole = "root";
constexpr const char* timestampRole = "timestamp";
constexpr const char* snapshotRole = "snapshot";
constexpr const char* targetsRole = "targets";

template <typename Value>
using ByName = std::map<std::string, Value, std::less<>>;

/// Who may sign for a role, and how many of them must.
struct Signers {
  ByName<PublicKey> keys;  ///< By key ID.
  std::int64_t threshold = 1;

  bool operator==(const Signers&) const = default;
};

/// What every role's document has.
struct Metadata {
  std::int64_t version = 0;
  Time expires;
  /// The `custom` member as JSON text, or empty.
  std::string custom;

  /// These three are set by reading, and ignored by writing.
  std::string bytes;
  std::string signedBytes;
  ByName<std::string> signatures;  ///< By key ID.

  /// How many different keys of `signers` have signed. Stops counting at the threshold.
  std::int64_t countSignatures(const Signers& signers) const;
  bool isSignedBy(const Signers& signers) const { return countSignatures(signers) >= signers.threshold; }
};

/// What is known of a file before it is fetched.
struct FileFacts {
  std::optional<std::uint64_t> length;
  ByName<std::string> hashes;  ///< By algorithm.

  static FileFacts of(std::string_view bytes);
  std::optional<Digest> sha256() const;
  /// Hashes of unknown algorithms are passed over, but cannot stand alone.
  bool matches(std::string_view bytes) const;

  bool operator==(const FileFacts&) const = default;
};

struct MetadataFile {
  std::int64_t version = 0;
  FileFacts facts;
};

struct Root : Metadata {
  bool consistentSnapshot = true;
  ByName<Signers> roles;  ///< Exactly the four top-level roles.
};

struct Timestamp : Metadata {
  MetadataFile snapshot;
};

struct Snapshot : Metadata {
  ByName<MetadataFile> roles;  ///< By role, without ".json".
};

struct Delegation {
  std::string role;
  Signers signers;
  bool terminating = false;
  std::vector<std::string> patterns;
  std::vector<std::string> hashPrefixes;

  bool covers(const std::string& path) const;
};

/// 2^`bits` roles that share their keys. A path belongs to the one that the first bits of its hash number.
struct HashedBins {
  std::string prefix;
  unsigned bits = 1;
  Signers signers;

  std::uint64_t count() const { return std::uint64_t{1} << bits; }
  std::uint32_t indexOf(std::string_view path) const;
  std::string roleAt(std::uint64_t index) const;
  std::string roleOf(std::string_view path) const { return roleAt(indexOf(path)); }
};

struct Targets : Metadata {
  ByName<FileFacts> files;
  /// A role has named delegations or bins, never both.
  std::vector<Delegation> delegations;
  std::optional<HashedBins> bins;
};

/// These check form alone, and throw `Unverified`.
Root parseRoot(std::string bytes);
Timestamp parseTimestamp(std::string bytes);
Snapshot parseSnapshot(std::string bytes);
Targets parseTargets(std::string bytes, std::string_view role);

/// Under consistent snapshots: "3.snapshot.json", safe in a URL and on a disk.
std::string versionedName(std::string_view role, std::int64_t version);
/// Under consistent snapshots: "plugins/HASH.pdf.json".
std::string hashedName(std::string_view path, const FileFacts& facts);

}  // namespace skills::tuf
