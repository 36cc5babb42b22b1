#pragma once

#include <string>

#include "support/error.hpp"

namespace skills::tuf {

constexpr const char* tamperingHint =
    "the registry is damaged or was tampered with: try again later, and tell its owner if this lasts";

inline Error unverified(const std::string& cause) {
  return {ExitCode::Unverified, cause, tamperingHint};
}

}  // namespace skills::tuf
