#pragma once

#include <string>
#include <vector>

#include "tests/harness/sandbox.hpp"

namespace skills::test {

constexpr int exitCodeOfKill = 137;

/// See tests/faults/fault_shim.cpp. Windows has only the kind "kill", from tests/windows/injected_faults.cpp.
struct Fault {
  std::string kind;
  std::size_t at = 0;
  std::string lacks;
};

/// Runs the real program in the project, under the shim.
Outcome runUnderShim(const Sandbox& sandbox, const Fault& fault, const std::vector<std::string>& arguments);
/// The calls of the last run, such as "rename /path", if it had no `Fault::kind`.
std::vector<std::string> loggedCalls(const Sandbox& sandbox);

}  // namespace skills::test
