#include "support/text/utf8_locale.hpp"

#include <clocale>
#include <initializer_list>

#ifdef __APPLE__
#include <xlocale.h>
#endif

#if SKILLS_LINKS_LIBARCHIVE
#include <dlfcn.h>
#include <langinfo.h>

/// A bare system has no UTF-8 locale. This is how the libarchive inside the program asks for the encoding.
extern "C" char* nl_langinfo(nl_item item) {
  static char utf8[] = "UTF-8";
  return item == CODESET ? utf8
                         : reinterpret_cast<char* (*)(nl_item)>(::dlsym(RTLD_NEXT, "nl_langinfo"))(item);
}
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
