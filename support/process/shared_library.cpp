#include "support/process/shared_library.hpp"

#include <fmt/format.h>

#include <utility>

#include "support/error.hpp"
#include "support/process/system.hpp"

namespace skills {

SharedLibrary::SharedLibrary(std::string name) : name_(std::move(name)) {
  std::string reason;
  handle_ = os::loadLibrary(name_, reason);
  if (handle_ == nullptr) {
    throw Error(ExitCode::Failed, fmt::format("cannot load {}: {}", name_, reason),
                fmt::format("install {}", name_));
  }
}

void* SharedLibrary::address(const char* name) const {
  void* symbol = os::findSymbol(handle_, name);
  if (symbol == nullptr) {
    throw Error(ExitCode::Failed, fmt::format("the installed {} has no function {}", name_, name),
                fmt::format("install a newer {}", name_));
  }
  return symbol;
}

}  // namespace skills
