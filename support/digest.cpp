#include "support/digest.hpp"

// The EVP interface loads providers and configuration first, which takes longer than a small command.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <algorithm>

#include "support/process/system.hpp"

namespace skills {
namespace {

constexpr std::string_view digestPrefix = "sha256:";

int hexValue(char digit) {
  if (digit >= '0' && digit <= '9') {
    return digit - '0';
  }
  const int lower = digit | 0x20;
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

}  // namespace

struct Hasher::State {
  SHA256_CTX context;
};

Hasher::Hasher() : state_(std::make_unique<State>()) {
  SHA256_Init(&state_->context);
}
Hasher::~Hasher() = default;
Hasher::Hasher(Hasher&&) noexcept = default;
Hasher& Hasher::operator=(Hasher&&) noexcept = default;

void Hasher::update(std::string_view data) {
  SHA256_Update(&state_->context, data.data(), data.size());
}

Digest Hasher::finish() {
  Digest digest;
  SHA256_Final(digest.bytes.data(), &state_->context);
  SHA256_Init(&state_->context);
  return digest;
}

Digest Digest::of(std::string_view data) {
  Hasher hasher;
  hasher.update(data);
  return hasher.finish();
}

std::optional<Digest> Digest::parse(std::string_view text) {
  if (text.starts_with(digestPrefix)) {
    text.remove_prefix(digestPrefix.size());
  }
  Digest digest;
  const auto raw = text.size() == 2 * digest.bytes.size() ? fromHex(text) : std::nullopt;
  if (!raw) {
    return std::nullopt;
  }
  std::copy(raw->begin(), raw->end(), digest.bytes.begin());
  return digest;
}

std::string Digest::hex() const {
  return toHex({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::string Digest::text() const {
  return std::string(digestPrefix) + hex();
}

std::string toHex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  hex.reserve(2 * bytes.size());
  for (const unsigned char byte : bytes) {
    hex += digits[byte >> 4];
    hex += digits[byte & 15];
  }
  return hex;
}

std::optional<std::string> fromHex(std::string_view hex) {
  if (hex.size() % 2 != 0) {
    return std::nullopt;
  }
  std::string bytes;
  bytes.reserve(hex.size() / 2);
  for (std::size_t at = 0; at < hex.size(); at += 2) {
    const int high = hexValue(hex[at]);
    const int low = hexValue(hex[at + 1]);
    if (high < 0 || low < 0) {
      return std::nullopt;
    }
    bytes += static_cast<char>(high << 4 | low);
  }
  return bytes;
}

std::string randomHex(std::size_t byteCount) {
  std::string bytes(byteCount, '\0');
  os::fillWithRandomBytes(bytes);
  return toHex(bytes);
}

}  // namespace skills
