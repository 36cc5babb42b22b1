#include "index/tuf/metadata.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/collections.hpp"
#include "support/text/glob.hpp"
#include "support/text/text.hpp"

namespace skills::tuf {

std::int64_t Metadata::countSignatures(const Signers& signers) const {
  // Keys are told apart by value, so one that is listed under two IDs counts once.
  std::vector<std::string> counted;
  for (const auto& [id, key] : signers.keys) {
    if (std::ssize(counted) >= signers.threshold) {
      break;
    }
    const auto signature = signatures.find(id);
    if (signature != signatures.end() && key.verifies(signedBytes, signature->second)) {
      addOnce(counted, lowerAscii(trim(key.value)));
    }
  }
  return std::ssize(counted);
}

FileFacts FileFacts::of(std::string_view bytes) {
  return {bytes.size(), {{"sha256", Digest::of(bytes).hex()}}};
}

std::optional<Digest> FileFacts::sha256() const {
  const auto found = hashes.find("sha256");
  return found == hashes.end() ? std::nullopt : Digest::parse(found->second);
}

bool FileFacts::matches(std::string_view bytes) const {
  if (length && *length != bytes.size()) {
    return false;
  }
  bool checked = hashes.empty();
  for (const auto& [algorithm, expected] : hashes) {
    if (const auto actual = hashWith(algorithm, bytes)) {
      if (!equalsIgnoringCase(*actual, expected)) {
        return false;
      }
      checked = true;
    }
  }
  return checked;
}

bool Delegation::covers(const std::string& path) const {
  const auto matchesPattern = [&](const std::string& pattern) {
    return std::ranges::equal(split(pattern, '/'), split(path, '/'), matchesGlob);
  };
  const auto matchesHash = [&](const std::string& prefix) {
    return Digest::of(path).hex().starts_with(prefix);
  };
  return std::ranges::any_of(patterns, matchesPattern) || std::ranges::any_of(hashPrefixes, matchesHash);
}

std::uint32_t HashedBins::indexOf(std::string_view path) const {
  const Digest digest = Digest::of(path);
  std::uint32_t leading = 0;
  for (std::size_t position = 0; position < sizeof leading; ++position) {
    leading = leading << 8U | digest.bytes[position];
  }
  return leading >> (32 - bits);
}

std::string HashedBins::roleAt(std::uint64_t index) const {
  return fmt::format("{}-{:0{}x}", prefix, index, (bits + 3) / 4);
}

std::string versionedName(std::string_view role, std::int64_t version) {
  return fmt::format("{}.{}.json", version, percentEncode(role));
}

std::string hashedName(std::string_view path, const FileFacts& facts) {
  const std::size_t nameStart = path.rfind('/') + 1;
  const auto sha256 = facts.hashes.find("sha256");
  const std::string& hash = (sha256 != facts.hashes.end() ? sha256 : facts.hashes.begin())->second;
  return fmt::format("{}{}.{}", path.substr(0, nameStart), hash, path.substr(nameStart));
}

}  // namespace skills::tuf
