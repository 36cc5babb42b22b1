#include "index/tuf/public_key.hpp"

#include <openssl/pem.h>
#include <openssl/rsa.h>

#include <array>

#include "index/tuf/canonical_json.hpp"
#include "index/tuf/openssl.hpp"
#include "support/digest.hpp"
#include "support/json/json.hpp"

namespace skills::tuf {
namespace {

constexpr int smallestRsaBits = 2048;

openssl::Key readPem(std::string_view pem) {
  // Without a callback, a PEM block marked as encrypted makes OpenSSL prompt on the terminal.
  pem_password_cb* const noPassphrase = [](char*, int, int, void*) { return -1; };
  return openssl::Key(PEM_read_bio_PUBKEY(openssl::bufferOver(pem).get(), nullptr, noPassphrase, nullptr));
}

bool isOnP256(const EVP_PKEY* key) {
  std::array<char, 32> curve{};
  return EVP_PKEY_is_a(key, "EC") == 1 &&
         EVP_PKEY_get_group_name(key, curve.data(), curve.size(), nullptr) == 1 &&
         std::string_view(curve.data()) == SN_X9_62_prime256v1;
}

/// Null unless the key is what its type and scheme claim.
openssl::Key load(const PublicKey& key) {
  if (key.type == "ed25519" && key.scheme == "ed25519") {
    const std::string raw = fromHex(key.value).value_or("");
    return openssl::Key(
        EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, openssl::bytesOf(raw), raw.size()));
  }
  // Older repositories give the scheme as the type.
  if (key.scheme == "ecdsa-sha2-nistp256" && (key.type == "ecdsa" || key.type == key.scheme)) {
    openssl::Key loaded = readPem(key.value);
    return loaded && isOnP256(loaded.get()) ? std::move(loaded) : nullptr;
  }
  if (key.type == "rsa" && key.scheme == "rsassa-pss-sha256") {
    openssl::Key loaded = readPem(key.value);
    const bool sound = loaded && EVP_PKEY_is_a(loaded.get(), "RSA") == 1 &&
                       EVP_PKEY_get_bits(loaded.get()) >= smallestRsaBits;
    return sound ? std::move(loaded) : nullptr;
  }
  return nullptr;
}

}  // namespace

std::optional<PublicKey> PublicKey::fromPem(std::string_view pem) {
  const openssl::ErrorSweeper sweeper;
  const openssl::Key key = readPem(pem);
  if (!key || EVP_PKEY_is_a(key.get(), "ED25519") == 1) {
    return key ? openssl::describeEd25519(key.get()) : std::nullopt;
  }
  // Written anew, since the key's ID depends on this text.
  const openssl::Buffer out(openssl::allocated(BIO_new(BIO_s_mem())));
  PEM_write_bio_PUBKEY(out.get(), key.get());
  char* text = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(out.get(), &text));
  const bool isEcdsa = isOnP256(key.get());
  PublicKey described{
      isEcdsa ? "ecdsa" : "rsa", isEcdsa ? "ecdsa-sha2-nistp256" : "rsassa-pss-sha256", {text, size}};
  return load(described) ? std::optional(std::move(described)) : std::nullopt;
}

bool PublicKey::verifies(std::string_view message, std::string_view hexSignature) const {
  const openssl::ErrorSweeper sweeper;
  const std::string signature = fromHex(hexSignature).value_or("");
  const openssl::Key key = signature.empty() ? nullptr : load(*this);
  if (!key) {
    return false;
  }
  const openssl::DigestContext context(openssl::allocated(EVP_MD_CTX_new()));
  EVP_PKEY_CTX* settings = nullptr;  // Belongs to `context`.
  const EVP_MD* digest = type == "ed25519" ? nullptr : EVP_sha256();
  if (EVP_DigestVerifyInit(context.get(), &settings, digest, nullptr, key.get()) != 1) {
    return false;
  }
  if (type == "rsa" && (EVP_PKEY_CTX_set_rsa_padding(settings, RSA_PKCS1_PSS_PADDING) <= 0 ||
                        EVP_PKEY_CTX_set_rsa_pss_saltlen(settings, RSA_PSS_SALTLEN_AUTO) <= 0)) {
    return false;
  }
  // A malformed signature gives a negative result, so only 1 counts.
  return EVP_DigestVerify(context.get(), openssl::bytesOf(signature), signature.size(),
                          openssl::bytesOf(message), message.size()) == 1;
}

Json PublicKey::json() const {
  return {{"keytype", type}, {"keyval", {{"public", value}}}, {"scheme", scheme}};
}

std::string PublicKey::id() const {
  return Digest::of(canonicalJson(json())).hex();
}

std::optional<std::string> hashWith(std::string_view algorithm, std::string_view data) {
  if (algorithm == "sha256") {
    return Digest::of(data).hex();
  }
  if (algorithm != "sha384" && algorithm != "sha512") {
    return std::nullopt;
  }
  const openssl::ErrorSweeper sweeper;
  std::array<unsigned char, EVP_MAX_MD_SIZE> hash{};
  unsigned size = 0;
  const EVP_MD* digest = algorithm == "sha384" ? EVP_sha384() : EVP_sha512();
  if (EVP_Digest(data.data(), data.size(), hash.data(), &size, digest, nullptr) != 1) {
    return std::nullopt;
  }
  return toHex({reinterpret_cast<const char*>(hash.data()), size});
}

}  // namespace skills::tuf
