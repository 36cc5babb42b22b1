#pragma once

#include <fmt/core.h>

#include <concepts>
#include <string>
#include <string_view>

namespace skills {

/// Markup that we wrote. Text gets in only by being escaped.
struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
};

/// Fit for an element's content and for a quoted attribute.
std::string toMarkup(std::string_view text);
inline std::string toMarkup(const Html& trusted) {
  return trusted.markup;
}
std::string toMarkup(std::integral auto number) {
  return std::to_string(number);
}

/// Fills each "{}" of `pattern`, escaping every value that is not `Html`.
template <typename... Values>
Html html(const char* pattern, const Values&... values) {
  return {fmt::format(fmt::runtime(pattern), toMarkup(values)...)};
}

/// True for web and mail addresses. Anything else must not become a link.
bool isSafeLink(std::string_view address);

}  // namespace skills
