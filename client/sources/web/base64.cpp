#include "client/sources/web/base64.hpp"

#include <openssl/evp.h>

#include <vector>

namespace skills {
namespace {

constexpr std::string_view base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

std::string toBase64(std::string_view bytes) {
  std::vector<unsigned char> text(2 * bytes.size() + 5);
  const int size = EVP_EncodeBlock(text.data(), reinterpret_cast<const unsigned char*>(bytes.data()),
                                   static_cast<int>(bytes.size()));
  return {text.begin(), text.begin() + size};
}

std::string fromBase64(std::string_view text) {
  std::string bytes;
  std::size_t bits = 0;
  unsigned count = 0;
  for (const char digit : text.substr(0, text.find('='))) {
    const std::size_t value = base64Digits.find(digit == '-' ? '+' : digit == '_' ? '/' : digit);
    if (value != std::string_view::npos) {
      bits = bits << 6U | value;
      count += 6;
    }
    if (count >= 8) {
      count -= 8;
      bytes += static_cast<char>(bits >> count & 255U);
    }
  }
  return bytes;
}

}  // namespace skills
