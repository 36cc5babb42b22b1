#include "support/http/url.hpp"

#include <fmt/format.h>
#include <uriparser/Uri.h>

#include <algorithm>
#include <cctype>

#include "support/http/http.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr auto none = std::string_view::npos;
/// The parser recurses for each character. Web servers stop at about this length too.
constexpr std::size_t longestUrl = 8192;

/// uriparser takes only what RFC 3986 allows. This encodes all but the delimiters, '%' included, so that
/// `percentDecode` gives back each part as it was written.
std::string escapeForParser(std::string_view text) {
  const std::size_t slashes = text.find_first_of("/?#");
  const bool hasAuthority =
      slashes != none && text.substr(slashes).starts_with("//") && (slashes == 0 || text[slashes - 1] == ':');
  const std::string_view head = text.substr(0, hasAuthority ? text.find_first_of("/?#", slashes + 2) : 0);
  const std::size_t lastAt = head.rfind('@');
  const std::size_t firstHash = text.find('#');
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool isInHost = at < head.size() && (lastAt == none || at > lastAt);
    const std::string_view delimiters = isInHost ? ":/+[]" : ":/+?";
    const bool stays = at == lastAt || at == firstHash || delimiters.find(text[at]) != none;
    escaped += stays ? std::string(1, text[at]) : percentEncode(text.substr(at, 1));
  }
  return escaped;
}

std::string textOf(const UriTextRangeA& range) {
  return percentDecode({range.first, range.afterLast});
}

/// Owns what uriparser made of a URL or a relative reference.
class ParsedReference {
 public:
  explicit ParsedReference(std::string_view text) {
    if (text.size() <= longestUrl && std::ranges::none_of(text, isControl)) {
      escaped_ = escapeForParser(text);
      valid_ = uriParseSingleUriA(&uri_, escaped_.c_str(), nullptr) == URI_SUCCESS;
    }
  }
  /// Where `reference` leads from `base`. Both must outlive this.
  ParsedReference(const ParsedReference& base, const ParsedReference& reference) {
    valid_ =
        base.valid_ && reference.valid_ && uriAddBaseUriA(&uri_, &reference.uri_, &base.uri_) == URI_SUCCESS;
  }
  ParsedReference(const ParsedReference&) = delete;
  ParsedReference& operator=(const ParsedReference&) = delete;
  ~ParsedReference() {
    if (valid_) {
      uriFreeUriMembersA(&uri_);
    }
  }

  std::optional<Url> url() const {
    if (!valid_ || uri_.scheme.first == nullptr || uri_.hostText.first == nullptr) {
      return std::nullopt;
    }
    Url url{.scheme = lowerAscii(textOf(uri_.scheme)),
            .userInfo = textOf(uri_.userInfo),
            .host = lowerAscii(textOf(uri_.hostText)),
            .query = textOf(uri_.query),
            .fragment = textOf(uri_.fragment)};
    if (uri_.hostData.ip6 != nullptr) {
      url.host = "[" + url.host + "]";
    } else if (uri_.hostData.ipFuture.first != nullptr || !std::ranges::all_of(url.host, isHostLetter)) {
      return std::nullopt;
    }
    if (const std::string port = textOf(uri_.portText); !port.empty()) {
      url.host += ":" + port;
    }
    for (const UriPathSegmentA* segment = uri_.pathHead; segment != nullptr; segment = segment->next) {
      url.path += "/" + textOf(segment->text);
    }
    return url;
  }

 private:
  static bool isControl(unsigned char byte) { return byte < 0x20 || byte == 0x7f; }
  /// Programs disagree on where a host with other signs ends, or on what it decodes to.
  static bool isHostLetter(unsigned char byte) {
    return std::isalnum(byte) != 0 || byte >= 0x80 || std::string_view("-._~+=").find(byte) != none;
  }

  std::string escaped_;
  UriUriA uri_{};
  bool valid_ = false;
};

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

std::optional<Url> forRequest(std::optional<Url> url) {
  if (!url || !url->isHttp() || url->hostName().empty() || url->userInfo.find('\\') != none) {
    return std::nullopt;
  }
  const std::string name = url->hostName();
  const std::uint64_t usualPort = url->secure() ? 443 : 80;
  const auto port = name == url->host ? usualPort : parseUnsigned(url->host.substr(name.size() + 1));
  if (!port || *port == 0 || *port > 65535) {
    return std::nullopt;
  }
  url->host = *port == usualPort ? name : fmt::format("{}:{}", name, *port);
  url->path = url->path.empty() ? "/" : encodeUnsafeBytes(url->path);
  url->query = encodeUnsafeBytes(url->query);
  return url;
}

}  // namespace

std::optional<Url> Url::parse(std::string_view text) {
  return ParsedReference(text).url();
}

std::optional<Url> Url::parseHttp(std::string_view text) {
  const ParsedReference parsed(text);
  // Resolving is what removes the dot segments.
  return forRequest(ParsedReference(parsed, parsed).url());
}

std::optional<Url> Url::follow(std::string_view reference) const {
  return forRequest(ParsedReference(ParsedReference(resource()), ParsedReference(trim(reference))).url());
}

std::string Url::hostName() const {
  return host.substr(0, host.ends_with(']') ? none : host.rfind(':'));
}

std::string Url::resource() const {
  return origin() + path + (query.empty() ? "" : "?" + query);
}

std::string Url::parameter(std::string_view name) const {
  for (const std::string_view member : split(query, '&')) {
    if (member.starts_with(name) && member.substr(name.size()).starts_with('=')) {
      return percentDecode(member.substr(name.size() + 1));
    }
  }
  return {};
}

bool startsLikeUrl(std::string_view text) {
  const std::size_t mark = text.find_first_of(":/");
  return mark != none && mark > 0 && text.substr(mark).starts_with("://");
}

std::string encodeUserInfo(std::string_view credentials) {
  const std::size_t colon = credentials.find(':');
  const std::string user = percentEncode(credentials.substr(0, colon));
  return colon == none ? user : user + ":" + percentEncode(credentials.substr(colon + 1));
}

bool isHttpUrl(std::string_view text) {
  return Url::parseHttp(text).has_value();
}

std::string displayUrl(std::string_view url) {
  std::string shown;
  if (const auto parts = Url::parse(url); parts && isHttpUrl(url)) {
    shown = parts->origin() + parts->path;
  } else {
    // A URL that does not parse may owe that to a '/' or '#' in its password, so there any '@' counts.
    const std::size_t start = startsLikeUrl(url) ? url.find('/') + 2 : 0;
    const std::string_view rest = url.substr(std::max(start, url.rfind('@') + 1));
    shown = fmt::format("{}{}", url.substr(0, start), rest.substr(0, rest.find_first_of("?#")));
  }
  return shorten(printableLine(shown), 300);
}

std::optional<std::string> resolveUrl(std::string_view base, std::string_view reference) {
  const auto start = Url::parseHttp(base);
  const auto target = start ? start->follow(reference) : std::nullopt;
  return target ? std::optional(target->resource()) : std::nullopt;
}

bool isSameOrigin(std::string_view left, std::string_view right) {
  const auto first = Url::parseHttp(left);
  const auto second = Url::parseHttp(right);
  return first && second && first->origin() == second->origin();
}

}  // namespace skills
