// libFuzzer's entry to the target that FUZZ_TARGET names.
#include <cstddef>
#include <cstdint>

#include "tests/fuzz/targets/targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr auto run = [] {
    for (const auto& target : skills::fuzz::targets) {
      if (target.name == FUZZ_TARGET) {
        return target.run;
      }
    }
    throw std::logic_error("a folder of seeds has no target");
  }();
  run({reinterpret_cast<const char*>(data), size});
  return 0;
}
