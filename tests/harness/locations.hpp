#pragma once

#include <optional>
#include <string_view>

#include "support/files/files.hpp"

namespace skills::test {

fs::path sourceFolder();
/// A program of this build, such as "skills".
fs::path builtProgram(std::string_view name);
/// A path under `../shared`, beside the checkout. Tests skip themselves when it is absent.
std::optional<fs::path> sharedPath(std::string_view path);

}  // namespace skills::test
