#pragma once

#include <clocale>

namespace skills {

/// While this lives, C libraries on this thread take text to be UTF-8, whatever the user's locale.
class ScopedUtf8Locale {
 public:
  ScopedUtf8Locale();
  ScopedUtf8Locale(const ScopedUtf8Locale&) = delete;
  ScopedUtf8Locale& operator=(const ScopedUtf8Locale&) = delete;
  ~ScopedUtf8Locale();

 private:
  locale_t utf8_{};
  locale_t previous_{};
};

}  // namespace skills
