#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace skills {

/// "scheme://userInfo@host/path?query#fragment", split but not decoded.
struct UrlParts {
  std::string scheme;  ///< In lower case.
  std::string userInfo;
  std::string host;  ///< In lower case, with its port.
  std::string path;  ///< Empty, or with its leading slash.
  std::string query;
  std::string fragment;

  static std::optional<UrlParts> parse(std::string_view text);

  bool isHttp() const { return scheme == "http" || scheme == "https"; }
  /// "scheme://host".
  std::string origin() const;
  /// Without the user and the fragment.
  std::string resource() const;
  /// A decoded member of the query, or "".
  std::string parameter(std::string_view name) const;
};

/// Whether a file's name ends like an archive's or a Markdown file's.
bool namesArchiveOrMarkdown(std::string_view path);
/// Whether a URL is plainly that of one file, so that nothing else need be tried.
bool isDirectDownload(const UrlParts& url);

}  // namespace skills
