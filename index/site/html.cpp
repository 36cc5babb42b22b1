#include "index/site/html.hpp"

#include "support/text/text.hpp"

namespace skills {

std::string toMarkup(std::string_view text) {
  std::string markup;
  for (const char byte : printable(text)) {
    if (std::string_view("&<>\"'").find(byte) == std::string_view::npos) {
      markup += byte;
    } else {
      markup += fmt::format("&#{};", static_cast<int>(byte));
    }
  }
  return markup;
}

bool isSafeLink(std::string_view address) {
  const std::string start = lowerAscii(address.substr(0, 8));
  return start.starts_with("https://") || start.starts_with("http://") || start.starts_with("mailto:");
}

}  // namespace skills
