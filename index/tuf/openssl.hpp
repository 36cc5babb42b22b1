#pragma once

#include <openssl/bio.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#include <array>
#include <climits>
#include <memory>
#include <new>
#include <optional>
#include <string_view>

#include "index/tuf/public_key.hpp"
#include "support/digest.hpp"

/// Ownership of OpenSSL's objects, for the two files that handle keys.
namespace skills::tuf::openssl {

template <auto release>
struct Releaser {
  template <typename Object>
  void operator()(Object* object) const {
    release(object);
  }
};

template <typename Object, auto release>
using Owned = std::unique_ptr<Object, Releaser<release>>;

using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using Buffer = Owned<BIO, BIO_free>;
using DigestContext = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;

/// For calls that can only fail for lack of memory.
template <typename Object>
Object* allocated(Object* object) {
  if (object == nullptr) {
    throw std::bad_alloc();
  }
  return object;
}

inline const unsigned char* bytesOf(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

/// `text` must outlive the buffer.
inline Buffer bufferOver(std::string_view text) {
  // OpenSSL refuses a null pointer, and takes a negative length to mean a C string.
  const bool usable = !text.empty() && text.size() <= INT_MAX;
  return Buffer(
      allocated(BIO_new_mem_buf(usable ? text.data() : "", usable ? static_cast<int>(text.size()) : 0)));
}

/// Empty for a key of another kind.
inline std::optional<PublicKey> describeEd25519(const EVP_PKEY* key) {
  std::array<unsigned char, 32> raw{};
  std::size_t size = raw.size();
  if (EVP_PKEY_is_a(key, "ED25519") != 1 || EVP_PKEY_get_raw_public_key(key, raw.data(), &size) != 1) {
    return std::nullopt;
  }
  return PublicKey{"ed25519", "ed25519", toHex({reinterpret_cast<const char*>(raw.data()), size})};
}

/// Empties this thread's error queue on leaving a scope. A TLS connection would take what is left for its
/// own.
struct ErrorSweeper {
  ErrorSweeper() = default;
  ErrorSweeper(const ErrorSweeper&) = delete;
  ErrorSweeper& operator=(const ErrorSweeper&) = delete;
  ~ErrorSweeper() { ERR_clear_error(); }
};

}  // namespace skills::tuf::openssl
