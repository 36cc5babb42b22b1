#include "support/http/curl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <new>

#include "support/error.hpp"
#include "support/files/files.hpp"
#include "support/platform.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::chrono::seconds defaultPatience{20};
constexpr long keptConnections = 64;
/// CURLOPT_QUICK_EXIT, which the headers of libcurl before 7.87 lack.
constexpr auto quickExit = static_cast<CURLoption>(322);

std::optional<std::string> firstOf(const Environment& environment,
                                   std::initializer_list<std::string_view> names) {
  for (const auto name : names) {
    if (auto value = environment.get(name)) {
      return value;
    }
  }
  return std::nullopt;
}

std::chrono::seconds patienceOf(const Environment& environment) {
  const auto text = environment.get("SKILLS_HTTP_TIMEOUT");
  if (!text) {
    return defaultPatience;
  }
  const auto seconds = parseUnsigned(*text);
  if (!seconds || *seconds == 0 || *seconds > 3600) {
    throw Error(ExitCode::Usage, fmt::format("SKILLS_HTTP_TIMEOUT is `{}`", printableLine(*text)),
                "set it to a number of seconds from 1 to 3600, or unset it");
  }
  return std::chrono::seconds(*seconds);
}

}  // namespace

Curl::Curl() {
  if (const CURLcode code = globalInit(CURL_GLOBAL_DEFAULT); code != CURLE_OK) {
    throw Error(ExitCode::Failed, fmt::format("cannot start libcurl: {}", easyStrerror(code)),
                "reinstall libcurl");
  }
}

void Curl::check(CURLMcode code) const {
  if (code != CURLM_OK) {
    throw Error(ExitCode::Failed, fmt::format("libcurl failed: {}", multiStrerror(code)), "try again");
  }
}

CurlSession::CurlSession(const Environment& surroundings)
    : environment(surroundings),
      patience(patienceOf(surroundings)),
      multi(curl.multiInit(), curl.multiCleanup) {
  if (!multi) {
    throw std::bad_alloc();
  }
  // By default the pool shrinks with the number of running transfers, which closes connections between
  // batches.
  curl.check(curl.multiSetopt(multi.get(), CURLMOPT_MAXCONNECTS, keptConnections));
}

CurlExchange::CurlExchange(const CurlSession& session, const Url& url)
    : session_(session),
      headers_(nullptr, session.curl.slistFreeAll),
      easy_(session.curl.easyInit(), session.curl.easyCleanup) {
  if (!easy_) {
    throw std::bad_alloc();
  }
  set(CURLOPT_URL, url.resource().c_str());
  set(CURLOPT_ERRORBUFFER, errorText_.data());
  set(CURLOPT_USERAGENT, "skills");
  set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(std::chrono::milliseconds(session.patience).count() / 2));
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  // Else giving up on a name server waits for it all the same.
  setIfSupported(quickExit, 1L);
  chooseProxy(url);
  if (url.secure()) {
    // Waits to learn from the handshake whether one HTTP/2 connection can carry every transfer.
    set(CURLOPT_PIPEWAIT, 1L);
    set(CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
    chooseCertificates();
  }
}

CurlExchange::~CurlExchange() {
  session_.curl.multiRemoveHandle(session_.multi.get(), easy_.get());
}

void CurlExchange::checkOption(CURLcode code) const {
  if (code != CURLE_OK) {
    throw Error(ExitCode::Failed,
                fmt::format("libcurl refused a setting: {}", session_.curl.easyStrerror(code)),
                "install libcurl 7.81 or later, built with TLS");
  }
}

void CurlExchange::chooseProxy(const Url& url) {
  const Environment& environment = session_.environment;
  // Like curl, ignore HTTP_PROXY in capitals: a web server sets it from a request's header.
  const auto proxy = url.secure()
                         ? firstOf(environment, {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"})
                         : firstOf(environment, {"http_proxy", "all_proxy", "ALL_PROXY"});
  usesProxy_ = proxy.has_value();
  // Empty strings keep libcurl from reading the process's variables itself.
  set(CURLOPT_PROXY, proxy.value_or("").c_str());
  set(CURLOPT_NOPROXY, firstOf(environment, {"no_proxy", "NO_PROXY"}).value_or("").c_str());
}

void CurlExchange::chooseCertificates() {
  // The curl program reads these variables; the library does not.
  auto bundle = firstOf(session_.environment, {"CURL_CA_BUNDLE", "SSL_CERT_FILE"});
  const auto folder = session_.environment.get("SSL_CERT_DIR");
  const char* builtIn = session_.curl.versionInfo(CURLVERSION_NOW)->cainfo;
  if (!bundle && builtIn == nullptr) {
    const auto found = std::ranges::find_if(platform.certificateBundles, isReachable);
    bundle = found == platform.certificateBundles.end() ? bundle : std::string(*found);
  }
  // As in browsers, a list of revocations that cannot be had fails no connection on Windows.
  setIfSupported(CURLOPT_SSL_OPTIONS, static_cast<long>(CURLSSLOPT_REVOKE_BEST_EFFORT));
  if (bundle) {
    set(CURLOPT_CAINFO, bundle->c_str());
    setIfSupported(CURLOPT_PROXY_CAINFO, bundle->c_str());
  }
  if (folder) {
    // Windows' TLS takes no folder, and conda sets this variable there too.
    setIfSupported(CURLOPT_CAPATH, folder->c_str());
    setIfSupported(CURLOPT_PROXY_CAPATH, folder->c_str());
  }
  if (!bundle && !folder && builtIn != nullptr) {
    // The system's folder repeats its bundle, and while one is set libcurl parses the bundle for each
    // connection.
    setIfSupported(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
}

void CurlExchange::addHeader(const std::string& name, const std::string& value) {
  const auto isControl = [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; };
  if (name.empty() || name.find_first_of(": ;") != std::string::npos ||
      std::ranges::any_of(name + value, isControl)) {
    throw Error(
        ExitCode::Failed,
        fmt::format("the header `{}` holds a line break or another forbidden character", printableLine(name)),
        "check the token or the setting that it comes from");
  }
  curl_slist* list = session_.curl.slistAppend(headers_.get(), fmt::format("{}: {}", name, value).c_str());
  if (list == nullptr) {
    throw std::bad_alloc();
  }
  if (!headers_) {
    headers_.reset(list);
  }
}

void CurlExchange::useNetrc(const Url& url) {
  auto file = session_.environment.absolutePath("NETRC");
  if (const auto home = session_.environment.namedHome(); !file && home) {
    file = *home / ".netrc";
  }
  const bool isStranger = session_.isOwnHost && !session_.isOwnHost(url.origin());
  if (file && !(isStranger && netrcDefaultsFor(*file, url.hostName()))) {
    set(CURLOPT_NETRC, static_cast<long>(CURL_NETRC_OPTIONAL));
    set(CURLOPT_NETRC_FILE, file->string().c_str());
  }
}

void CurlExchange::start() {
  set(CURLOPT_HTTPHEADER, headers_.get());
  session_.curl.check(session_.curl.multiAddHandle(session_.multi.get(), easy_.get()));
}

std::string CurlExchange::describe(CURLcode code) const {
  // The detailed text quotes a malformed proxy variable whole, password included.
  const bool mayQuoteProxy = code == CURLE_COULDNT_RESOLVE_PROXY || errorText_.find('@') != std::string::npos;
  if (mayQuoteProxy || errorText_.front() == '\0') {
    return session_.curl.easyStrerror(code);
  }
  return printableLine(errorText_.substr(0, errorText_.find('\0')));
}

}  // namespace skills
