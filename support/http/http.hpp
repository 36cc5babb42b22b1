#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"
#include "support/files/files.hpp"
#include "support/process/environment.hpp"
#include "support/reporter.hpp"

namespace skills {

/// A GET of an http or https URL.
struct HttpRequest {
  std::string url;
  /// A longer body, counted after decompression, is cut off with an `Unverified` error.
  std::uint64_t maxBytes = 16ULL << 20;
  /// These three are sent only to the scheme, host and port of `url`, wherever a redirect leads.
  std::string bearerToken;
  /// "user:password", encoded as in a URL. With neither this nor a token, `.netrc` applies.
  std::string credentials;
  std::map<std::string, std::string> headers;
  /// Takes the body of a successful reply in place of `HttpResponse::body`: each byte once and in order,
  /// however often the transfer is resumed. An `Error` that it throws becomes the request's failure.
  ChunkSink onData;
  /// The body's first bytes, which the caller holds already. They count towards `maxBytes`.
  std::uint64_t resumeFrom = 0;
  std::uint64_t expectedBytes = 0;  ///< For progress. 0 if unknown.
  /// Tries in all, for failures that may pass. A host that cannot be reached at all is tried once.
  int attempts = 3;
  /// For the whole request. Without it, only a reply that stalls or crawls is cut off.
  std::optional<std::chrono::seconds> timeout;
  /// Many hosts answer for a missing file with their front page. With this, an HTML page counts as status
  /// 404.
  bool refusesPages = false;
};

struct HttpResponse {
  int status = 0;  ///< 0 if no complete reply came.
  std::string body;
  std::string url;  ///< After redirects.
  /// The server called it gzipped, and `onData` got it as it came.
  bool isLabelledGzip = false;
  /// Set unless a 2xx reply came whole. It names the URL, the cause and the next step, and holds no secret.
  std::optional<Error> failure;

  bool ok() const { return !failure; }
  bool notFound() const { return status == 404 || status == 410; }
  /// Throws the failure, if there is one.
  void require() const;
};

struct CurlSession;

/// Keeps connections open between calls. Making one is free: libcurl is loaded by the first request.
/// Proxy and CA variables work as they do for curl. For one thread at a time.
class HttpClient {
 public:
  /// Says whether the `default` entry of .netrc may go to a URL's host. Null allows all.
  using HostFilter = std::function<bool(const std::string& url)>;

  /// `reporter` must outlive the client.
  HttpClient(Environment environment, Reporter& reporter, HostFilter isOwnHost = {});
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  /// A failed request is reported in its response, not thrown. Progress is reported if `task` names it.
  HttpResponse get(const HttpRequest& request, std::string_view task = {});
  /// Runs the requests side by side, and answers in their order.
  std::vector<HttpResponse> getAll(const std::vector<HttpRequest>& requests, std::string_view task = {});

 private:
  Environment environment_;
  Reporter& reporter_;
  HostFilter isOwnHost_;
  std::unique_ptr<CurlSession> session_;
};

/// Whether libcurl would answer for `host` with the `default` entry of this .netrc file.
bool netrcDefaultsFor(const Path& file, std::string_view host);

bool isHttpUrl(std::string_view text);
/// For messages: printable, and without user, password, query or fragment, where secrets travel.
std::string displayUrl(std::string_view url);
/// Follows `reference` from `base`, as a browser would. Empty unless the result is an http or https URL.
std::optional<std::string> resolveUrl(std::string_view base, std::string_view reference);
/// Whether scheme, host and port agree: whether a secret meant for one URL may go to the other.
bool isSameOrigin(std::string_view left, std::string_view right);

}  // namespace skills
