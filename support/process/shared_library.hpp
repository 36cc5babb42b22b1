#pragma once

#include <string>
#include <type_traits>

namespace skills {

/// A library loaded on first use, because loading some costs more than a small command's whole work.
/// It stays loaded until the process ends.
class SharedLibrary {
 public:
  /// "libcurl" or "libarchive".
  explicit SharedLibrary(std::string name);

  template <typename Function, typename Linked>
  Function* function(const char* name, Linked /*linked*/) const {
    return reinterpret_cast<Function*>(address(name));
  }

 private:
  void* address(const char* name) const;
  void* handle_ = nullptr;
  std::string name_;
};

/// A library that is part of the program, as in a download.
class LinkedLibrary {
 public:
  explicit LinkedLibrary(const char* /*name*/) {}

  /// `linked` gives the function's address. It is a template, so that the linker hears of the function only
  /// here.
  template <typename Function, typename Linked>
  Function* function(const char* /*name*/, Linked linked) const {
    return linked(0);
  }
};

constexpr bool linksLibarchive = SKILLS_LINKS_LIBARCHIVE;
constexpr bool linksLibcurl = SKILLS_LINKS_LIBCURL;

template <bool IsLinked>
using Library = std::conditional_t<IsLinked, LinkedLibrary, SharedLibrary>;

}  // namespace skills
