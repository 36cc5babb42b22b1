#include "client/sources/url_parts.hpp"

#include <algorithm>
#include <array>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Removes the first `mark` and all that follows it from `text`, and returns what followed.
std::string cutAt(std::string_view& text, char mark) {
  const std::size_t position = text.find(mark);
  if (position == std::string_view::npos) {
    return {};
  }
  std::string tail(text.substr(position + 1));
  text = text.substr(0, position);
  return tail;
}

bool isGithubDownload(std::string_view path) {
  const auto parts = split(path, '/');
  if (parts.size() < 5) {
    return false;
  }
  return parts[3] == "archive" || parts[3] == "raw" ||
         (parts[3] == "releases" && contains(parts, "download"));
}

}  // namespace

std::optional<UrlParts> UrlParts::parse(std::string_view text) {
  const std::size_t schemeEnd = text.find("://");
  if (schemeEnd == std::string_view::npos || schemeEnd == 0) {
    return std::nullopt;
  }
  UrlParts url{.scheme = lowerAscii(text.substr(0, schemeEnd))};
  if (url.scheme.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-.") != std::string::npos) {
    return std::nullopt;
  }
  text.remove_prefix(schemeEnd + 3);
  const std::size_t userEnd = text.substr(0, text.find('/')).rfind('@');
  if (userEnd != std::string_view::npos) {
    url.userInfo = text.substr(0, userEnd);
    text.remove_prefix(userEnd + 1);
  }
  url.fragment = cutAt(text, '#');
  url.query = cutAt(text, '?');
  const std::size_t hostEnd = std::min(text.find('/'), text.size());
  url.host = lowerAscii(text.substr(0, hostEnd));
  url.path = text.substr(hostEnd);
  return url;
}

std::string UrlParts::origin() const {
  return scheme + "://" + host;
}

std::string UrlParts::resource() const {
  return origin() + path + (query.empty() ? "" : "?" + query);
}

std::string UrlParts::parameter(std::string_view name) const {
  for (std::string_view member : split(query, '&')) {
    const std::string value = cutAt(member, '=');
    if (member == name) {
      return percentDecode(value);
    }
  }
  return {};
}

bool namesArchiveOrMarkdown(std::string_view path) {
  constexpr std::array endings{".zip", ".skill", ".tar", ".tar.gz", ".tgz", ".md"};
  const std::string lower = lowerAscii(path);
  return std::ranges::any_of(endings, [&](const char* ending) { return lower.ends_with(ending); });
}

bool isDirectDownload(const UrlParts& url) {
  constexpr std::array<std::string_view, 3> fileHosts{"raw.githubusercontent.com", "codeload.github.com",
                                                      "objects.githubusercontent.com"};
  const auto pathHas = [&](std::string_view part) { return url.path.find(part) != std::string::npos; };
  return contains(fileHosts, url.host) || (url.host == "github.com" && isGithubDownload(url.path)) ||
         pathHas("/-/archive/") || pathHas("/-/raw/");
}

}  // namespace skills
