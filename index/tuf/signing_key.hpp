#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "index/tuf/public_key.hpp"

struct evp_pkey_st;

namespace skills::tuf {

/// An Ed25519 private key. Copies share it.
class SigningKey {
 public:
  static SigningKey generate();
  /// Empty for anything but an Ed25519 key in PKCS #8, and for a wrong passphrase.
  static std::optional<SigningKey> fromPem(std::string_view pem, std::string_view passphrase = {});

  /// Encrypted, unless `passphrase` is empty.
  std::string pem(std::string_view passphrase = {}) const;
  /// Hex digits.
  std::string sign(std::string_view message) const;

  const PublicKey& publicKey() const { return public_; }
  const std::string& id() const { return id_; }

 private:
  SigningKey(std::shared_ptr<evp_pkey_st> key, PublicKey publicKey);
  std::shared_ptr<evp_pkey_st> key_;
  PublicKey public_;
  std::string id_;
};

}  // namespace skills::tuf
