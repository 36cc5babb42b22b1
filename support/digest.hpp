#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace skills {

/// A SHA-256 value.
struct Digest {
  std::array<std::uint8_t, 32> bytes{};

  static Digest of(std::string_view data);
  /// Takes 64 hex digits, with or without a leading "sha256:".
  static std::optional<Digest> parse(std::string_view text);

  std::string hex() const;
  /// "sha256:" and the hex digits.
  std::string text() const;

  auto operator<=>(const Digest&) const = default;
};

/// SHA-256 over data that arrives in pieces.
class Hasher {
 public:
  Hasher();
  ~Hasher();
  Hasher(Hasher&&) noexcept;
  Hasher& operator=(Hasher&&) noexcept;

  void update(std::string_view data);
  Digest finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string toHex(std::string_view bytes);
std::optional<std::string> fromHex(std::string_view hex);
/// `byteCount` random bytes from the system, as hex digits.
std::string randomHex(std::size_t byteCount);

}  // namespace skills
