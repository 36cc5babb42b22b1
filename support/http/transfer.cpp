#include "support/http/transfer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "support/collections.hpp"
#include "support/files/gzip.hpp"
#include "support/text/text.hpp"
#include "support/time.hpp"

namespace skills {
namespace {

using namespace std::chrono_literals;

constexpr int maxRedirects = 10;
constexpr auto firstBackoff = 100ms;
constexpr auto longestRetryAfter = 30s;
constexpr std::uint64_t slowestBytesPerSecond = 512;
/// Headers, and the bodies of redirects and errors, which are read only to keep the connection.
constexpr std::uint64_t maxIgnoredBytes = 256 * 1024;

constexpr std::array redirectStatuses{301, 302, 303, 307, 308};
constexpr std::array passingStatuses{408, 429, 500, 502, 503, 504};
constexpr std::array passingFailures{CURLE_PARTIAL_FILE, CURLE_RECV_ERROR, CURLE_SEND_ERROR,
                                     CURLE_GOT_NOTHING,  CURLE_HTTP2,      CURLE_HTTP2_STREAM};
constexpr std::array connectionFailures{CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_RESOLVE_PROXY,
                                        CURLE_COULDNT_CONNECT,      CURLE_OPERATION_TIMEDOUT,
                                        CURLE_SSL_CONNECT_ERROR,    CURLE_PROXY};

constexpr auto laterHint = "try again later; if it goes on, tell the server's owner";

bool isSuccess(int status) {
  return status >= 200 && status < 300;
}

std::string hintForStatus(int status) {
  switch (status) {
    case 401:
    case 403:
      return "check your token (`--token-env` of `skills marketplace add`) or the host's entry in ~/.netrc";
    case 404:
    case 410:
      return "check the address";
    case 407:
      return "put the proxy's user and password in the proxy variable";
    default:
      return laterHint;
  }
}

bool startsAsWebPage(std::string_view body) {
  const std::string start = lowerAscii(trim(body.substr(body.starts_with("\xEF\xBB\xBF") ? 3 : 0, 1024)));
  return start.starts_with('<') &&
         (start.find("<!doctype html") != start.npos || start.find("<html") != start.npos);
}

/// Some servers label a compressed file as a compressed reply, and undoing that would change its digest.
bool namesCompressedFile(std::string_view path) {
  return path.ends_with(".gz") || path.ends_with(".tgz") || path.ends_with(".zip");
}

}  // namespace

HttpTransfer::HttpTransfer(const CurlSession& session, const HttpRequest& request, HttpResponse& response)
    : session_(session),
      request_(request),
      response_(response),
      held_(request.resumeFrom),
      expected_(request.expectedBytes) {
  if (const auto url = Url::parseHttp(request.url)) {
    first_ = url_ = *url;
    origin_ = url->origin();
  } else {
    fail("it is not a valid http or https URL", "check the address");
  }
}

void HttpTransfer::advance(Clock::time_point now) {
  if (done_) {
    return;
  }
  if (request_.timeout && now - began_ >= *request_.timeout) {
    fail(fmt::format("timed out after {}", formatDuration(*request_.timeout)), laterHint);
  } else if (!exchange_ && now >= due_) {
    try {
      startExchange();
    } catch (const Error& error) {
      fail(error.what(), error.hint());
    }
  } else if (exchange_ && now - lastAlive_ >= session_.patience) {
    exchange_.reset();
    const auto cause =
        fmt::format("timed out: the reply stalled or crawled for {}", formatDuration(session_.patience));
    const std::string hint = "try again; on a very slow line, raise SKILLS_HTTP_TIMEOUT (seconds)";
    if (wasAlive_) {
      retryOrFail(cause, hint);
    } else {
      failHost(cause, hint);
    }
  }
}

void HttpTransfer::startExchange() {
  reply_ = {};
  lastAlive_ = Clock::now();
  bytesSinceAlive_ = 0;
  wasAlive_ = false;
  CurlExchange& exchange = exchange_.emplace(session_, url_);
  exchange.set(CURLOPT_PRIVATE, this);
  exchange.set(CURLOPT_HEADERDATA, this);
  exchange.set(CURLOPT_HEADERFUNCTION, &callback<&HttpTransfer::onHeader>);
  exchange.set(CURLOPT_WRITEDATA, this);
  exchange.set(CURLOPT_WRITEFUNCTION, &callback<&HttpTransfer::onBody>);
  if (url_.origin() == origin_) {
    addCredentials(exchange);
  }
  if (!streamed()) {
    // A body in memory starts afresh, so it may travel compressed. A range would count compressed bytes.
    response_.body.clear();
    held_ = 0;
    if (decodes_ && !namesCompressedFile(url_.path)) {
      exchange.set(CURLOPT_ACCEPT_ENCODING, "gzip");
    }
  } else if (held_ > 0 && askForRange_) {
    exchange.addHeader("Range", fmt::format("bytes={}-", held_));
  }
  exchange.start();
}

void HttpTransfer::addCredentials(CurlExchange& exchange) const {
  for (const auto& [name, value] : request_.headers) {
    exchange.addHeader(name, value);
  }
  const std::string login = request_.credentials.empty() ? first_.userInfo : request_.credentials;
  if (!request_.bearerToken.empty()) {
    exchange.addHeader("Authorization", "Bearer " + request_.bearerToken);
  } else if (!login.empty()) {
    const auto colon = std::min(login.find(':'), login.size());
    exchange.set(CURLOPT_USERNAME, percentDecode(login.substr(0, colon)).c_str());
    exchange.set(CURLOPT_PASSWORD, percentDecode(login.substr(std::min(colon + 1, login.size()))).c_str());
  } else {
    exchange.useNetrc(url_);
  }
}

template <void (HttpTransfer::*Handler)(std::string_view)>
std::size_t HttpTransfer::callback(char* data, std::size_t size, std::size_t count, void* self) {
  auto& transfer = *static_cast<HttpTransfer*>(self);
  // No exception may unwind through libcurl.
  try {
    (transfer.*Handler)({data, size * count});
  } catch (...) {
    transfer.thrown_ = std::current_exception();
  }
  return transfer.thrown_ || transfer.reply_.hungUp ? 0 : size * count;
}

void HttpTransfer::ignore(std::size_t bytes) {
  reply_.ignoredBytes += bytes;
  reply_.hungUp = reply_.hungUp || reply_.ignoredBytes > maxIgnoredBytes;
}

void HttpTransfer::onHeader(std::string_view line) {
  ignore(line.size());
  if (reply_.hungUp) {
    throw errorOf(fmt::format("the reply has over {} of headers", formatBytes(maxIgnoredBytes)), laterHint);
  }
  if (line.starts_with("HTTP/")) {
    // The headers so far were those of an interim reply, such as 103 Early Hints.
    reply_ = {.ignoredBytes = reply_.ignoredBytes};
  }
  const auto colon = line.find(':');
  const std::string name = lowerAscii(line.substr(0, colon));
  const auto value = colon == std::string_view::npos ? "" : trim(line.substr(colon + 1));
  if (name == "location") {
    reply_.location = value;
  } else if (name == "content-encoding") {
    reply_.isLabelledGzip = reply_.isLabelledGzip || lowerAscii(value).find("gzip") != std::string::npos;
  } else if (name == "etag") {
    reply_.validator = value;
  } else if (name == "content-range" && value.starts_with("bytes ")) {
    reply_.rangeStart = parseUnsigned(value.substr(6, value.find('-') - 6));
  }
}

void HttpTransfer::startBody() {
  reply_.bodyStarted = true;
  reply_.status = static_cast<int>(exchange_->get<long>(CURLINFO_RESPONSE_CODE));
  if (!isSuccess(reply_.status)) {
    return;
  }
  if (reply_.status == 206) {
    if (!reply_.rangeStart || *reply_.rangeStart > held_) {
      throw errorOf("the server sent another part of the file than was asked for", laterHint);
    }
    reply_.position = *reply_.rangeStart;
  }
  if (held_ > 0 && !validator_.empty() && validator_ != reply_.validator) {
    throw errorOf("the file changed during the download", "try again");
  }
  validator_ = reply_.validator;
  if (const auto length = exchange_->get<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T); length > 0) {
    expected_ = reply_.position + static_cast<std::uint64_t>(length);
    if (streamed()) {
      requireWithinLimit(expected_);
    }
  }
}

void HttpTransfer::requireWithinLimit(std::uint64_t bytes) const {
  if (bytes > request_.maxBytes) {
    throw errorOf(fmt::format("the reply is longer than the limit of {}", formatBytes(request_.maxBytes)),
                  "tell the server's owner", ExitCode::Unverified);
  }
}

void HttpTransfer::onBody(std::string_view chunk) {
  if (!reply_.bodyStarted) {
    if (request_.refusesPages && exchange_->get<long>(CURLINFO_RESPONSE_CODE) == 200 &&
        startsAsWebPage(chunk)) {
      response_.status = 404;
      throw errorOf("the server answered with a web page, as some hosts do for a missing file",
                    "check the address, and that the file was uploaded; a sign-in page needs a token");
    }
    startBody();
  }
  if (!isSuccess(reply_.status)) {
    ignore(chunk.size());
    return;
  }
  // A server that ignores ranges repeats what is held already.
  const auto repeated = std::min<std::uint64_t>(held_ - std::min(held_, reply_.position), chunk.size());
  reply_.position += chunk.size();
  requireWithinLimit(reply_.position);
  bytesSinceAlive_ += chunk.size();
  chunk.remove_prefix(repeated);
  if (!request_.onData) {
    response_.body += chunk;
  } else if (!chunk.empty()) {
    request_.onData(chunk);
  }
  held_ += chunk.size();
  if (bytesSinceAlive_ >= slowestBytesPerSecond * static_cast<std::uint64_t>(session_.patience.count())) {
    lastAlive_ = Clock::now();
    bytesSinceAlive_ = 0;
    wasAlive_ = true;
  }
}

void HttpTransfer::exchangeEnded(CURLcode result) {
  if (thrown_) {
    try {
      std::rethrow_exception(thrown_);
    } catch (const Error& error) {
      finish(error);
    }
    return;
  }
  if (result != CURLE_OK && !reply_.hungUp) {
    handleCurlFailure(result, exchange_->describe(result));
    return;
  }
  reply_.status = static_cast<int>(exchange_->get<long>(CURLINFO_RESPONSE_CODE));
  const std::chrono::seconds retryAfter(exchange_->get<curl_off_t>(CURLINFO_RETRY_AFTER));
  exchange_.reset();
  handleReply(retryAfter);
}

void HttpTransfer::handleCurlFailure(CURLcode result, const std::string& cause) {
  if (result == CURLE_BAD_CONTENT_ENCODING && std::exchange(decodes_, false)) {
    // Object stores repeat whatever label a file was uploaded with, such as "aws-chunked" or "UTF-8".
    exchange_.reset();
  } else if (contains(passingFailures, result)) {
    retryOrFail(cause, laterHint);
  } else if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE) {
    failHost(cause,
             "if the server has a certificate authority of its own, name that certificate in SSL_CERT_FILE");
  } else if (result == CURLE_READ_ERROR) {
    fail(cause, "correct ~/.netrc, or the file that NETRC names");
  } else if (contains(connectionFailures, result)) {
    failHost(cause, exchange_->usesProxy() ? "check the address, your network and the proxy variables"
                                           : "check the address and your network");
  } else {
    fail(cause, laterHint);
  }
}

void HttpTransfer::handleReply(std::chrono::seconds retryAfter) {
  const int status = reply_.status;
  const auto cause = fmt::format("the server answered HTTP {}", status);
  if (isSuccess(status)) {
    response_.status = status;
    finishBody();
  } else if (contains(redirectStatuses, status) && !reply_.location.empty()) {
    followRedirect();
  } else if (status == 416 && held_ > 0 && askForRange_) {
    askForRange_ = false;
  } else {
    if (contains(passingStatuses, status)) {
      retryOrFail(cause, laterHint, retryAfter);
    } else {
      fail(cause, hintForStatus(status));
    }
    response_.status = done_ ? status : 0;
  }
}

void HttpTransfer::finishBody() {
  response_.isLabelledGzip = reply_.isLabelledGzip && streamed();
  try {
    if (reply_.isLabelledGzip && !decodes_ && isGzip(response_.body)) {
      gunzip(Blob(std::exchange(response_.body, {})), {"size of a reply", request_.maxBytes, true},
             displayUrl(request_.url), [&](std::string_view piece) { response_.body += piece; });
    }
    finish(std::nullopt);
  } catch (const Error& error) {
    finish(error);
  }
}

void HttpTransfer::followRedirect() {
  const auto target = url_.follow(reply_.location);
  if (!target) {
    fail("it redirects to something that is not an http or https URL", laterHint);
  } else if (url_.secure() && !target->secure()) {
    fail("it redirects from https to plain http", laterHint);
  } else if (++redirects_ > maxRedirects) {
    fail(fmt::format("it redirects more than {} times", maxRedirects), laterHint);
  } else {
    url_ = *target;
  }
}

void HttpTransfer::retryOrFail(std::string_view cause, std::string hint, std::chrono::seconds retryAfter) {
  exchange_.reset();
  if (retryAfter > longestRetryAfter) {
    fail(cause, fmt::format("it asks for a pause: try again in {}", formatDuration(retryAfter)));
  } else if (attempt_ >= request_.attempts) {
    fail(attempt_ == 1 ? std::string(cause) : fmt::format("{} (tried {} times)", cause, attempt_),
         std::move(hint));
  } else {
    // The clock's low digits spread out clients that failed together.
    const auto now = Clock::now();
    const Clock::duration backoff = firstBackoff * attempt_ * attempt_;
    due_ = now + std::max<Clock::duration>(backoff, retryAfter) + now.time_since_epoch() % backoff;
    ++attempt_;
  }
}

void HttpTransfer::failHost(const std::string& cause, const std::string& hint) {
  if (url_.origin() == origin_) {
    hostFault_ = HostFault{cause, hint};
  }
  fail(cause, hint);
}

Error HttpTransfer::errorOf(std::string_view cause, std::string hint, ExitCode code) const {
  const auto detour =
      url_.host == first_.host ? "" : fmt::format(" (redirected to {})", printableLine(url_.host));
  return {code, fmt::format("cannot fetch {}{}: {}", displayUrl(request_.url), detour, cause),
          std::move(hint)};
}

void HttpTransfer::fail(std::string_view cause, std::string hint) {
  finish(errorOf(cause, std::move(hint)));
}

void HttpTransfer::finish(std::optional<Error> failure) {
  exchange_.reset();
  done_ = true;
  response_.url = origin_.empty() ? "" : url_.resource();
  response_.failure = std::move(failure);
  if (response_.failure) {
    response_.body = {};
  }
}

}  // namespace skills
