#include "index/tuf/signing_key.hpp"

#include <fmt/format.h>
#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include <algorithm>
#include <array>

#include "index/tuf/openssl.hpp"
#include "support/error.hpp"

namespace skills::tuf {
namespace {

/// Of PBKDF2 with SHA-256. OpenSSL's own default, 2,048, makes guessing cheap.
constexpr int passphraseRounds = 600'000;
constexpr int saltBytes = 16;

Error opensslError(std::string_view action) {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  return {ExitCode::Failed,
          fmt::format("cannot {}: {}", action, reason != nullptr ? reason : "OpenSSL failed"),
          "check that this machine's OpenSSL configuration allows Ed25519"};
}

int givePassphrase(char* buffer, int capacity, int /*writing*/, void* context) {
  const std::string_view passphrase = *static_cast<std::string_view*>(context);
  if (passphrase.size() > static_cast<std::size_t>(capacity)) {
    return -1;
  }
  std::copy(passphrase.begin(), passphrase.end(), buffer);
  return static_cast<int>(passphrase.size());
}

bool writeEncrypted(BIO* out, const EVP_PKEY* key, std::string_view passphrase) {
  const openssl::Owned<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free> plain(EVP_PKEY2PKCS8(key));
  if (!plain) {
    return false;
  }
  const openssl::Owned<X509_SIG, X509_SIG_free> sealed(
      PKCS8_encrypt(-1, EVP_aes_256_cbc(), passphrase.data(), static_cast<int>(passphrase.size()), nullptr,
                    saltBytes, passphraseRounds, plain.get()));
  return sealed && PEM_write_bio_PKCS8(out, sealed.get()) == 1;
}

/// Some holders give ECDSA's two numbers side by side, and TUF wants DER.
std::string derOfRawEcdsa(std::string_view raw) {
  const int half = static_cast<int>(raw.size() / 2);
  const openssl::Owned<ECDSA_SIG, ECDSA_SIG_free> numbers(openssl::allocated(ECDSA_SIG_new()));
  ECDSA_SIG_set0(numbers.get(), BN_bin2bn(openssl::bytesOf(raw), half, nullptr),
                 BN_bin2bn(openssl::bytesOf(raw) + half, half, nullptr));
  std::string der(static_cast<std::size_t>(std::max(0, i2d_ECDSA_SIG(numbers.get(), nullptr))), '\0');
  auto* end = reinterpret_cast<unsigned char*>(der.data());
  i2d_ECDSA_SIG(numbers.get(), &end);
  return der;
}

}  // namespace

SigningKey SigningKey::heldBy(PublicKey key, std::function<std::string(std::string_view)> signer,
                              std::string name) {
  SigningKey held(nullptr, std::move(key));
  held.signer_ = std::move(signer);
  held.signerName_ = std::move(name);
  return held;
}

SigningKey::SigningKey(std::shared_ptr<evp_pkey_st> key, PublicKey publicKey)
    : key_(std::move(key)), public_(std::move(publicKey)), id_(public_.id()) {}

SigningKey SigningKey::generate() {
  const openssl::ErrorSweeper sweeper;
  openssl::Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"));
  auto described = key ? openssl::describeEd25519(key.get()) : std::nullopt;
  if (!described) {
    throw opensslError("make a key");
  }
  return {std::move(key), std::move(*described)};
}

std::optional<SigningKey> SigningKey::fromPem(std::string_view pem, std::string_view passphrase) {
  const openssl::ErrorSweeper sweeper;
  openssl::Key key(
      PEM_read_bio_PrivateKey(openssl::bufferOver(pem).get(), nullptr, givePassphrase, &passphrase));
  auto described = key ? openssl::describeEd25519(key.get()) : std::nullopt;
  if (!described) {
    return std::nullopt;
  }
  return SigningKey(std::move(key), std::move(*described));
}

std::string SigningKey::pem(std::string_view passphrase) const {
  // A longer one encrypts, but does not fit the buffer that reading the key offers.
  if (passphrase.size() >= PEM_BUFSIZE) {
    throw Error(ExitCode::Usage, "the passphrase is too long",
                fmt::format("keep it under {} bytes", PEM_BUFSIZE));
  }
  const openssl::ErrorSweeper sweeper;
  const openssl::Buffer out(openssl::allocated(BIO_new(BIO_s_mem())));
  const bool written = passphrase.empty() ? PEM_write_bio_PrivateKey(out.get(), key_.get(), nullptr, nullptr,
                                                                     0, nullptr, nullptr) == 1
                                          : writeEncrypted(out.get(), key_.get(), passphrase);
  char* text = nullptr;
  const long size = BIO_get_mem_data(out.get(), &text);
  if (!written || size <= 0) {
    throw opensslError("encode a key");
  }
  return {text, static_cast<std::size_t>(size)};
}

std::string SigningKey::sign(std::string_view message) const {
  if (signer_) {
    const std::string given = signer_(message);
    std::string signature =
        toHex(public_.type == "ecdsa" && given.size() == 64 ? derOfRawEcdsa(given) : given);
    if (!public_.verifies(message, signature)) {
      throw Error(
          ExitCode::Failed,
          fmt::format("{} gave a signature that its public key does not verify", signerName_),
          "check that it signs its input with that key, and prints the signature's bytes and nothing else");
    }
    return signature;
  }
  const openssl::ErrorSweeper sweeper;
  const openssl::DigestContext context(openssl::allocated(EVP_MD_CTX_new()));
  std::array<unsigned char, 64> signature{};
  std::size_t size = signature.size();
  if (EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key_.get()) != 1 ||
      EVP_DigestSign(context.get(), signature.data(), &size, openssl::bytesOf(message), message.size()) !=
          1) {
    throw opensslError("sign");
  }
  return toHex({reinterpret_cast<const char*>(signature.data()), size});
}

}  // namespace skills::tuf
