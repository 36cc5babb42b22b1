#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace skills {

/// "scheme://userInfo@host/path?query#fragment", split by RFC 3986 and not decoded.
struct Url {
  std::string scheme;  ///< In lower case.
  std::string userInfo;
  std::string host;  ///< In lower case, with its port.
  std::string path;  ///< Empty, or with its leading slash.
  std::string query;
  std::string fragment;

  /// Also takes what people leave unencoded, such as a space in the path or an '@' in the password.
  static std::optional<Url> parse(std::string_view text);
  /// An http or https URL as it goes into a request: encoded, without dot segments or its scheme's own port.
  /// libcurl is only ever given the `resource()` of one, so it cannot see another host than we do.
  static std::optional<Url> parseHttp(std::string_view text);
  /// Where a link or a redirect leads from here, as `parseHttp` gives it.
  std::optional<Url> follow(std::string_view reference) const;

  bool isHttp() const { return scheme == "http" || secure(); }
  bool secure() const { return scheme == "https"; }
  std::string origin() const { return scheme + "://" + host; }
  /// The host without its port.
  std::string hostName() const;
  /// Without the user and the fragment.
  std::string resource() const;
  /// A decoded member of the query, or "".
  std::string parameter(std::string_view name) const;
};

/// Whether `text` starts with "scheme://", and so is a URL or nothing.
bool startsLikeUrl(std::string_view text);
/// A plain "user:password" as a URL's `userInfo`.
std::string encodeUserInfo(std::string_view credentials);

}  // namespace skills
