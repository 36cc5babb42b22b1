#include "support/text/utf8_locale.hpp"

#include <initializer_list>

namespace skills {

ScopedUtf8Locale::ScopedUtf8Locale() {
  for (const char* name : {"C.UTF-8", "en_US.UTF-8"}) {
    utf8_ = ::newlocale(LC_CTYPE_MASK, name, nullptr);
    if (utf8_ != nullptr) {
      previous_ = ::uselocale(utf8_);
      return;
    }
  }
}

ScopedUtf8Locale::~ScopedUtf8Locale() {
  if (utf8_ != nullptr) {
    ::uselocale(previous_);
    ::freelocale(utf8_);
  }
}

}  // namespace skills
