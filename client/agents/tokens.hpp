#pragma once

#include <cstddef>
#include <string_view>

namespace skills {

/// A rough context cost: four bytes to a token. Each model counts differently.
constexpr std::size_t estimateTokens(std::string_view text) {
  constexpr std::size_t bytesPerToken = 4;
  return (text.size() + bytesPerToken - 1) / bytesPerToken;
}

}  // namespace skills
