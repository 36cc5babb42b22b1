#include "client/sources/web/download_urls.hpp"

#include <algorithm>
#include <array>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool isGithubDownload(std::string_view path) {
  const auto parts = split(path, '/');
  if (parts.size() < 5) {
    return false;
  }
  return parts[3] == "archive" || parts[3] == "raw" ||
         (parts[3] == "releases" && contains(parts, "download"));
}

}  // namespace

bool namesArchiveOrMarkdown(std::string_view path) {
  constexpr std::array endings{".zip", ".skill", ".tar", ".tar.gz", ".tgz", ".md"};
  const std::string lower = lowerAscii(path);
  return std::ranges::any_of(endings, [&](const char* ending) { return lower.ends_with(ending); });
}

bool isDirectDownload(const Url& url) {
  constexpr std::array<std::string_view, 3> fileHosts{"raw.githubusercontent.com", "codeload.github.com",
                                                      "objects.githubusercontent.com"};
  const auto pathHas = [&](std::string_view part) { return url.path.find(part) != std::string::npos; };
  return contains(fileHosts, url.host) || (url.host == "github.com" && isGithubDownload(url.path)) ||
         pathHas("/-/archive/") || pathHas("/-/raw/");
}

}  // namespace skills
