#pragma once

#include <string>

#include "tests/harness/sandbox.hpp"

namespace skills::test {

/// Fills the sandbox with what `version` of the program stored (see fixture/make), as it would have stored it
/// at the sandbox's own root.
void unpackStoredState(const Sandbox& sandbox, const std::string& version);

}  // namespace skills::test
