#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "index/tuf/public_key.hpp"

struct evp_pkey_st;

namespace skills::tuf {

/// An Ed25519 private key, or a key of any kind that is held elsewhere. Copies share it.
class SigningKey {
 public:
  static SigningKey generate();
  /// Empty for anything but an Ed25519 key in PKCS #8, and for a wrong passphrase.
  static std::optional<SigningKey> fromPem(std::string_view pem, std::string_view passphrase = {});

  /// `signer` gives the bytes of a message's signature, and `name` says in errors who that is.
  static SigningKey heldBy(PublicKey key, std::function<std::string(std::string_view)> signer,
                           std::string name);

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
  std::function<std::string(std::string_view)> signer_;
  std::string signerName_;
};

}  // namespace skills::tuf
