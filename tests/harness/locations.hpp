#pragma once

#include <optional>
#include <string_view>

#include "support/files/files.hpp"

namespace skills::test {

Path sourceFolder();
/// A program of this build, such as "skills".
Path builtProgram(std::string_view name);
/// A path under `../shared`, beside the checkout. Tests skip themselves when it is absent.
std::optional<Path> sharedPath(std::string_view path);

}  // namespace skills::test
