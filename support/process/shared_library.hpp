#pragma once

#include <initializer_list>
#include <string>

namespace skills {

/// A library loaded on first use, because loading some costs more than a small command's whole work.
/// It stays loaded until the process ends.
class SharedLibrary {
 public:
  /// Tries each file name in turn. `package` is what the error tells people to install.
  SharedLibrary(std::initializer_list<const char*> fileNames, std::string package);

  template <typename Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(address(name));
  }

 private:
  void* address(const char* name) const;
  void* handle_ = nullptr;
  std::string package_;
};

}  // namespace skills
