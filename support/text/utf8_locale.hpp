#pragma once

#include <memory>

namespace skills {

/// While this lives, C libraries on this thread take text to be UTF-8, whatever the user's locale.
class ScopedUtf8Locale {
 public:
  ScopedUtf8Locale();
  ScopedUtf8Locale(const ScopedUtf8Locale&) = delete;
  ScopedUtf8Locale& operator=(const ScopedUtf8Locale&) = delete;
  ~ScopedUtf8Locale();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skills
