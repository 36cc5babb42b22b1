#pragma once

#include <string>

namespace skills {

/// The portable Linux program holds its libraries, and loads none.
constexpr bool linksLibraries = SKILLS_LINKS_LIBRARIES;

/// A library loaded on first use, because loading some costs more than a small command's whole work.
/// It stays loaded until the process ends.
class SharedLibrary {
 public:
  /// "libcurl" or "libarchive".
  explicit SharedLibrary(std::string name);

  /// `linked` gives the function's address. It is a template, so that the linker hears of the function only
  /// where it is called.
  template <typename Function, typename Linked>
  Function* function(const char* name, [[maybe_unused]] Linked linked) const {
    if constexpr (linksLibraries) {
      return linked(0);
    } else {
      return reinterpret_cast<Function*>(address(name));
    }
  }

 private:
  void* address(const char* name) const;
  void* handle_ = nullptr;
  std::string name_;
};

}  // namespace skills
