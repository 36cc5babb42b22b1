#pragma once

#include <future>

#include "mock-registry/certificate.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"
#include "tests/end-to-end/registry/registry_fixture.hpp"
#include "tests/harness/locations.hpp"

namespace skills::test {

constexpr const char* nginxToken = "open-sesame";

// One process, as whoever runs the test. /corrupt serves the same files with their digits garbled.
constexpr const char* nginxConfiguration = R"(
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 1000; }}
http {{
  access_log access.log;
  log_not_found off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen {address} ssl;
    ssl_certificate certificate.pem;
    ssl_certificate_key key.pem;
    {access}
    gzip on;
    gzip_types *;
    location / {{ root "{folder}"; }}
    location /corrupt/ {{ alias "{folder}/"; sub_filter_types *; sub_filter_once off; sub_filter 1 7; }}
    location /down/ {{ return 502; }}
  }}
}})";

/// nginx on loopback, with TLS and a token, until destruction.
class Nginx {
 public:
  Nginx(const Sandbox& sandbox, const Path& program, const Path& served)
      : sandbox_(sandbox),
        folder_(sandbox.root / "nginx"),
        address_(replaceAll(mock::unreachableUrl(), "http://", "")) {
    replaceFile(folder_ / "nginx.conf",
                fmt::format(nginxConfiguration, fmt::arg("address", address_),
                            fmt::arg("access", accessLines()), fmt::arg("folder", served.string())));
    replaceFile(folder_ / "users", "reader:{PLAIN}made-up\n");
    mock::writeLoopbackCertificate(certificate(), folder_ / "key.pem");
    command_ = {program, "-p", folder_, "-c", "nginx.conf", "-e", "stderr"};
    running_ = std::async(std::launch::async, [this] { return sandbox_.execute(folder_, command_); });
    while (readFileIfExists(folder_ / "nginx.pid").value_or("").empty()) {
      if (running_.wait_for(std::chrono::milliseconds(10)) == std::future_status::ready) {
        throw std::runtime_error("nginx did not start: " + running_.get().err);
      }
    }
  }
  Nginx(const Nginx&) = delete;
  Nginx& operator=(const Nginx&) = delete;
  ~Nginx() {
    RegistryWords stop = command_;
    append(stop, RegistryWords{"-s", "stop"});
    sandbox_.execute(folder_, stop);
  }

  std::string url() const { return "https://" + address_; }
  Path certificate() const { return folder_ / "certificate.pem"; }

 private:
  /// As the guide has them.
  static std::string accessLines() {
    const std::string guide = readFile(sourceFolder() / "docs/guides/registry.md");
    const std::size_t start = guide.find("set $realm");
    return replaceAll(guide.substr(start, guide.find("/etc/nginx/", start) - start), "TOKEN", nginxToken) +
           "users;";
  }

  const Sandbox& sandbox_;
  Path folder_;
  std::string address_;
  RegistryWords command_;
  std::future<Outcome> running_;
};

inline std::optional<Path> findNginx(Environment environment) {
  environment.variables["PATH"] += ":/usr/sbin";
  return findProgram("nginx", environment);
}

}  // namespace skills::test
