#pragma once

#include <curl/curl.h>

#include <chrono>
#include <memory>
#include <string>

#include "support/http/http.hpp"
#include "support/http/url.hpp"
#include "support/process/environment.hpp"
#include "support/process/library_function.hpp"

namespace skills {

/// The functions that we use of libcurl, which is loaded when this is made.
class Curl {
  Library<linksLibcurl> library_{"libcurl"};

 public:
  Curl();

  SKILLS_LIBRARY_FUNCTION(globalInit, curl_global_init);
  SKILLS_LIBRARY_FUNCTION(versionInfo, curl_version_info);
  SKILLS_LIBRARY_FUNCTION(easyInit, curl_easy_init);
  SKILLS_LIBRARY_FUNCTION(easyCleanup, curl_easy_cleanup);
  SKILLS_LIBRARY_FUNCTION(easySetopt, curl_easy_setopt);
  SKILLS_LIBRARY_FUNCTION(easyGetinfo, curl_easy_getinfo);
  SKILLS_LIBRARY_FUNCTION(easyStrerror, curl_easy_strerror);
  SKILLS_LIBRARY_FUNCTION(slistAppend, curl_slist_append);
  SKILLS_LIBRARY_FUNCTION(slistFreeAll, curl_slist_free_all);
  SKILLS_LIBRARY_FUNCTION(multiInit, curl_multi_init);
  SKILLS_LIBRARY_FUNCTION(multiCleanup, curl_multi_cleanup);
  SKILLS_LIBRARY_FUNCTION(multiSetopt, curl_multi_setopt);
  SKILLS_LIBRARY_FUNCTION(multiAddHandle, curl_multi_add_handle);
  SKILLS_LIBRARY_FUNCTION(multiRemoveHandle, curl_multi_remove_handle);
  SKILLS_LIBRARY_FUNCTION(multiPerform, curl_multi_perform);
  SKILLS_LIBRARY_FUNCTION(multiPoll, curl_multi_poll);
  SKILLS_LIBRARY_FUNCTION(multiInfoRead, curl_multi_info_read);
  SKILLS_LIBRARY_FUNCTION(multiStrerror, curl_multi_strerror);

  void check(CURLMcode code) const;
};

/// What the transfers of one client share.
struct CurlSession {
  explicit CurlSession(const Environment& surroundings);

  Curl curl;
  const Environment& environment;
  /// How long a reply may stall or crawl.
  std::chrono::seconds patience;
  /// Owns the open connections.
  std::unique_ptr<CURLM, decltype(&::curl_multi_cleanup)> multi;
  HttpClient::HostFilter isOwnHost;
};

/// One exchange with one URL, set up with the proxy, the certificates and the time-out for connecting.
class CurlExchange {
 public:
  CurlExchange(const CurlSession& session, const Url& url);
  CurlExchange(const CurlExchange&) = delete;
  CurlExchange& operator=(const CurlExchange&) = delete;
  ~CurlExchange();

  template <typename Value>
  void set(CURLoption option, Value value) {
    checkOption(session_.curl.easySetopt(easy_.get(), option, value));
  }
  template <typename Value>
  Value get(CURLINFO info) const {
    Value value{};
    session_.curl.easyGetinfo(easy_.get(), info, &value);
    return value;
  }
  void addHeader(const std::string& name, const std::string& value);
  void useNetrc(const Url& url);
  void start();

  bool usesProxy() const { return usesProxy_; }
  /// libcurl's own words for a failure.
  std::string describe(CURLcode code) const;

 private:
  /// For options that depend on the release of libcurl, or on its TLS library.
  template <typename Value>
  void setIfSupported(CURLoption option, Value value) {
    session_.curl.easySetopt(easy_.get(), option, value);
  }
  void checkOption(CURLcode code) const;
  void chooseProxy(const Url& url);
  void chooseCertificates();

  const CurlSession& session_;
  // libcurl reads these two until the handle is gone, so they are declared before it.
  std::string errorText_ = std::string(CURL_ERROR_SIZE, '\0');
  std::unique_ptr<curl_slist, decltype(&::curl_slist_free_all)> headers_;
  std::unique_ptr<CURL, decltype(&::curl_easy_cleanup)> easy_;
  bool usesProxy_ = false;
};

}  // namespace skills
