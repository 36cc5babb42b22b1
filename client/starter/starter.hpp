#pragma once

#include <string_view>

#include "index/registry_client.hpp"

namespace skills {

constexpr std::string_view starterName = "starter";

/// The registry that is built into the program.
RegistryAddress starterAddress();

}  // namespace skills
