#include "support/process/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <utility>

#include "support/error.hpp"

namespace skills {

SharedLibrary::SharedLibrary(std::initializer_list<const char*> fileNames, std::string package)
    : package_(std::move(package)) {
  std::string firstReason;
  for (const char* fileName : fileNames) {
    handle_ = ::dlopen(fileName, RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) {
      return;
    }
    if (firstReason.empty()) {
      firstReason = ::dlerror();
    }
  }
  throw Error(ExitCode::Failed, fmt::format("cannot load {}: {}", package_, firstReason),
              fmt::format("install {}, then try again", package_));
}

void* SharedLibrary::address(const char* name) const {
  void* symbol = ::dlsym(handle_, name);
  if (symbol == nullptr) {
    throw Error(ExitCode::Failed, fmt::format("the installed {} has no function {}", package_, name),
                fmt::format("install a newer {}", package_));
  }
  return symbol;
}

}  // namespace skills
