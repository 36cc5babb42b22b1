#include "client/starter/starter.hpp"

namespace skills {

namespace embedded {
std::string_view starterRegistry();
}

RegistryAddress starterAddress() {
  return {.name = std::string(starterMarketplace), .embedded = embedded::starterRegistry()};
}

}  // namespace skills
