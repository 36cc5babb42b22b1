#include "support/http/url.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "support/http/http.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr auto none = std::string_view::npos;

bool isControl(unsigned char byte) {
  return byte < 0x20 || byte == 0x7f;
}

bool isValidHostName(std::string_view name) {
  if (name.size() > 2 && name.front() == '[' && name.back() == ']') {
    return name.substr(1, name.size() - 2).find_first_not_of("0123456789abcdef:.") == none;
  }
  return !name.empty() && std::ranges::all_of(name, [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '-' || byte == '.' || byte == '_' || byte >= 0x80;
  });
}

std::optional<std::string> normaliseHost(std::string_view hostAndPort, std::uint64_t usualPort) {
  std::size_t colon = hostAndPort.rfind(':');
  if (hostAndPort.ends_with(']')) {
    colon = none;
  }
  const std::string name = lowerAscii(hostAndPort.substr(0, colon));
  const auto port = colon == none ? usualPort : parseUnsigned(hostAndPort.substr(colon + 1));
  if (!isValidHostName(name) || !port || *port == 0 || *port > 65535) {
    return std::nullopt;
  }
  return *port == usualPort ? name : fmt::format("{}:{}", name, *port);
}

/// Encodes what may not stand in a request line, and leaves existing escapes alone.
std::string encodeUnsafeBytes(std::string_view text) {
  std::string encoded;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte == ' ' || byte == '\\' || byte >= 0x80) {
      encoded += fmt::format("%{:02X}", byte);
    } else {
      encoded += character;
    }
  }
  return encoded;
}

std::string removeDotSegments(std::string_view path) {
  const auto segments = split(path.substr(std::min<std::size_t>(1, path.size())), '/');
  std::vector<std::string> kept;
  for (const auto segment : segments) {
    if (segment == ".." && !kept.empty()) {
      kept.pop_back();
    } else if (segment != "." && segment != "..") {
      kept.emplace_back(segment);
    }
  }
  if (path.ends_with("/.") || path.ends_with("/..")) {
    kept.emplace_back();
  }
  return "/" + join(kept, "/");
}

bool hasScheme(std::string_view reference) {
  const auto stop = reference.find_first_of(":/?#");
  return stop != none && reference[stop] == ':';
}

}  // namespace

std::optional<HttpUrl> HttpUrl::parse(std::string_view text) {
  const auto schemeEnd = text.find("://");
  if (schemeEnd == none || std::ranges::any_of(text, isControl)) {
    return std::nullopt;
  }
  HttpUrl url{.scheme = lowerAscii(text.substr(0, schemeEnd))};
  if (url.scheme != "http" && url.scheme != "https") {
    return std::nullopt;
  }
  std::string_view rest = text.substr(schemeEnd + 3);
  rest = rest.substr(0, rest.find('#'));
  std::string_view authority = rest.substr(0, rest.find_first_of("/?"));
  rest.remove_prefix(authority.size());
  if (const auto at = authority.rfind('@'); at != none) {
    url.userInfo = authority.substr(0, at);
    authority.remove_prefix(at + 1);
  }
  const auto host = normaliseHost(authority, url.secure() ? 443 : 80);
  if (!host || url.userInfo.find('\\') != none) {
    return std::nullopt;
  }
  url.host = *host;
  const auto path = rest.substr(0, rest.find('?'));
  url.path = removeDotSegments(encodeUnsafeBytes(path));
  url.query = encodeUnsafeBytes(rest.substr(path.size()));
  return url;
}

std::optional<HttpUrl> HttpUrl::follow(std::string_view reference) const {
  const std::string tail(trim(reference));
  if (hasScheme(tail)) {
    return parse(tail);
  }
  if (tail.starts_with("//")) {
    return parse(scheme + ":" + tail);
  }
  if (tail.empty() || tail.starts_with('#')) {
    return parse(text());
  }
  if (tail.starts_with('/')) {
    return parse(origin() + tail);
  }
  return parse(origin() + (tail.starts_with('?') ? path : path.substr(0, path.rfind('/') + 1)) + tail);
}

bool isHttpUrl(std::string_view text) {
  return HttpUrl::parse(text).has_value();
}

std::string displayUrl(std::string_view url) {
  const auto schemeEnd = url.find("://");
  const std::string_view scheme = schemeEnd == none ? "" : url.substr(0, schemeEnd + 3);
  std::string_view rest = url.substr(scheme.size());
  // A URL that does not parse may owe that to a '/' or '#' in its password, so there any '@' counts.
  const auto authority = isHttpUrl(url) ? rest.substr(0, rest.find_first_of("/?#")) : rest;
  if (const auto at = authority.rfind('@'); at != none) {
    rest.remove_prefix(at + 1);
  }
  return shorten(printableLine(fmt::format("{}{}", scheme, rest.substr(0, rest.find_first_of("?#")))), 300);
}

std::optional<std::string> resolveUrl(std::string_view base, std::string_view reference) {
  const auto start = HttpUrl::parse(base);
  const auto target = start ? start->follow(reference) : std::nullopt;
  return target ? std::optional(target->text()) : std::nullopt;
}

bool isSameOrigin(std::string_view left, std::string_view right) {
  const auto first = HttpUrl::parse(left);
  const auto second = HttpUrl::parse(right);
  return first && second && first->origin() == second->origin();
}

}  // namespace skills
