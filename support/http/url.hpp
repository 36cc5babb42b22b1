#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace skills {

/// An http or https URL in parts. libcurl is only ever given `text()`, so it cannot see another host than we
/// do.
struct HttpUrl {
  std::string scheme;
  std::string userInfo;  ///< Percent-encoded.
  std::string host;      ///< In lower case, with the port unless it is the scheme's own.
  std::string path;      ///< Starts with '/'.
  std::string query;     ///< With its '?'.

  static std::optional<HttpUrl> parse(std::string_view text);
  std::optional<HttpUrl> follow(std::string_view reference) const;

  bool secure() const { return scheme == "https"; }
  std::string origin() const { return scheme + "://" + host; }
  /// Without `userInfo`.
  std::string text() const { return origin() + path + query; }
};

}  // namespace skills
