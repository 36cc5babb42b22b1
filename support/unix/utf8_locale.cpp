#include "support/text/utf8_locale.hpp"

#include <clocale>
#include <initializer_list>

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace skills {

struct ScopedUtf8Locale::State {
  locale_t utf8{};
  locale_t previous{};
};

ScopedUtf8Locale::ScopedUtf8Locale() : state_(std::make_unique<State>()) {
  for (const char* name : {"C.UTF-8", "en_US.UTF-8"}) {
    state_->utf8 = ::newlocale(LC_CTYPE_MASK, name, nullptr);
    if (state_->utf8 != nullptr) {
      state_->previous = ::uselocale(state_->utf8);
      return;
    }
  }
}

ScopedUtf8Locale::~ScopedUtf8Locale() {
  if (state_->utf8 != nullptr) {
    ::uselocale(state_->previous);
    ::freelocale(state_->utf8);
  }
}

}  // namespace skills
