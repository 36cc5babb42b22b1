#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "support/http/curl.hpp"
#include "support/http/http.hpp"

namespace skills {

/// One request from start to end, through its redirects, retries and resumptions.
class HttpTransfer {
 public:
  using Clock = std::chrono::steady_clock;

  /// Why no request to a host is likely to succeed.
  struct HostFault {
    std::string cause;
    std::string hint;
  };

  HttpTransfer(const CurlSession& session, const HttpRequest& request, HttpResponse& response);

  /// Starts the next exchange when it is due, and cuts off one that has taken too long.
  void advance(Clock::time_point now);
  /// libcurl has ended the current exchange.
  void exchangeEnded(CURLcode result);
  void fail(std::string_view cause, std::string hint);

  bool done() const { return done_; }
  /// Of the request's own URL.
  const std::string& origin() const { return origin_; }
  const std::optional<HostFault>& hostFault() const { return hostFault_; }
  std::uint64_t bytesHeld() const { return held_; }
  std::uint64_t bytesExpected() const { return expected_; }

 private:
  /// What has come of the current exchange.
  struct Reply {
    int status = 0;
    std::string location;
    std::string validator;  ///< The ETag, which changes with the file.
    std::optional<std::uint64_t> rangeStart;
    bool isLabelledGzip = false;
    bool bodyStarted = false;
    std::uint64_t position = 0;  ///< In the whole file.
    std::uint64_t ignoredBytes = 0;
    bool hungUp = false;  ///< We ended it, having learnt all that we need.
  };

  template <void (HttpTransfer::*Handler)(std::string_view)>
  static std::size_t callback(char* data, std::size_t size, std::size_t count, void* self);
  void onHeader(std::string_view line);
  void onBody(std::string_view chunk);
  void startBody();
  void requireWithinLimit(std::uint64_t bytes) const;
  void ignore(std::size_t bytes);

  void startExchange();
  void addCredentials(CurlExchange& exchange) const;
  void handleReply(std::chrono::seconds retryAfter);
  void handleCurlFailure(CURLcode result, const std::string& cause);
  void finishBody();
  void followRedirect();
  void retryOrFail(std::string_view cause, std::string hint, std::chrono::seconds retryAfter = {});
  void failHost(const std::string& cause, const std::string& hint);
  Error errorOf(std::string_view cause, std::string hint, ExitCode code = ExitCode::Failed) const;
  void finish(std::optional<Error> failure);
  bool streamed() const { return request_.onData || request_.resumeFrom > 0; }

  const CurlSession& session_;
  const HttpRequest& request_;
  HttpResponse& response_;
  Url first_;
  Url url_;
  std::string origin_;
  Reply reply_;
  std::exception_ptr thrown_;
  std::optional<HostFault> hostFault_;
  std::string validator_;
  std::uint64_t held_;
  std::uint64_t expected_;
  int attempt_ = 1;
  int redirects_ = 0;
  bool askForRange_ = true;
  bool decodes_ = true;  ///< Whether libcurl may undo the `Content-Encoding`.
  bool done_ = false;
  Clock::time_point began_ = Clock::now();
  Clock::time_point due_ = began_;
  /// When the reply last proved to be moving, and what has come since.
  Clock::time_point lastAlive_;
  std::uint64_t bytesSinceAlive_ = 0;
  bool wasAlive_ = false;
  std::optional<CurlExchange> exchange_;
};

}  // namespace skills
