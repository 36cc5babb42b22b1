#pragma once

#include <string_view>

#include "index/registry_client.hpp"

namespace skills {

/// The marketplace that is built into the program. No other may take this name.
constexpr std::string_view starterMarketplace = "starter";

/// The registry that is built into the program.
RegistryAddress starterAddress();

}  // namespace skills
