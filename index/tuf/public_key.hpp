#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/json/json_fwd.hpp"

namespace skills::tuf {

/// A key as metadata lists it. One of an unknown type is kept, and verifies nothing.
struct PublicKey {
  std::string type;
  std::string scheme;
  std::string value;  ///< Hex digits for Ed25519, PEM for ECDSA and RSA.

  /// Empty unless `pem` is a public key of a kind that `verifies` takes.
  static std::optional<PublicKey> fromPem(std::string_view pem);

  /// Takes Ed25519, ECDSA on P-256 and RSA-PSS of at least 2,048 bits. False for anything malformed.
  bool verifies(std::string_view message, std::string_view hexSignature) const;
  Json json() const;
  /// The SHA-256 of the canonical `json()`.
  std::string id() const;

  bool operator==(const PublicKey&) const = default;
};

/// Hex digits. Empty for an algorithm other than sha256, sha384 and sha512.
std::optional<std::string> hashWith(std::string_view algorithm, std::string_view data);

}  // namespace skills::tuf
