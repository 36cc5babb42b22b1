#include <fmt/format.h>

#include <chrono>
#include <cstdio>
#include <exception>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "mock-registry/server.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills::mock {
namespace {

constexpr auto usage =
    R"(usage: mock-registry FOLDER [--port N] [--tls] [--token T] [--latency MS] [--fault KIND[:TEXT]]...

Serves FOLDER on 127.0.0.1 until it is stopped. Prints its URL, with --tls the certificate to
trust, and then a line for each request. A fault applies to the paths that contain TEXT.
KIND is corrupt, cut-short, stall, crawl, endless, fail, or redirect (in a loop).)";

struct Settings {
  Path folder;
  ServerOptions options;
  std::chrono::milliseconds latency{};
  std::vector<Fault> faults;
};

[[noreturn]] void refuse(const std::string& cause) {
  throw Error(ExitCode::Usage, cause, usage);
}

int parseNumber(const std::string& text) {
  const auto number = parseUnsigned(text);
  if (!number || *number > 65535) {
    refuse(fmt::format("`{}` is not a number from 0 to 65535", text));
  }
  return static_cast<int>(*number);
}

Fault parseFault(const std::string& text) {
  using enum Fault::Kind;
  const std::map<std::string, Fault::Kind> kinds{
      {"corrupt", Corrupt}, {"cut-short", CutShort}, {"stall", Stall},      {"crawl", Crawl},
      {"endless", Endless}, {"fail", Fail},          {"redirect", Redirect}};
  const auto colon = text.find(':');
  const auto kind = kinds.find(text.substr(0, colon));
  if (kind == kinds.end()) {
    refuse(fmt::format("`{}` is not a fault", text));
  }
  return {.kind = kind->second, .pathContains = colon == std::string::npos ? "" : text.substr(colon + 1)};
}

Settings parseSettings(const std::vector<std::string>& words) {
  Settings settings;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto value = [&] {
      if (word + 1 == words.end()) {
        refuse(*word + " needs a value");
      }
      return *++word;
    };
    if (*word == "--tls") {
      settings.options.tls = true;
    } else if (*word == "--port") {
      settings.options.port = parseNumber(value());
    } else if (*word == "--token") {
      settings.options.token = value();
    } else if (*word == "--latency") {
      settings.latency = std::chrono::milliseconds(parseNumber(value()));
    } else if (*word == "--fault") {
      settings.faults.push_back(parseFault(value()));
    } else if (word->starts_with('-') || !settings.folder.empty()) {
      refuse(fmt::format("unexpected `{}`", *word));
    } else {
      settings.folder = *word;
    }
  }
  if (settings.folder.empty() || statusOfTarget(settings.folder).kind != FileKind::Folder) {
    refuse("name a folder to serve");
  }
  return settings;
}

[[noreturn]] void serve(const Settings& settings) {
  Server server(settings.folder, settings.options);
  server.setLatency(settings.latency);
  for (const Fault& fault : settings.faults) {
    server.addFault(fault);
  }
  fmt::print("{}\n", server.url());
  if (settings.options.tls) {
    fmt::print("SSL_CERT_FILE={}\n", server.certificateFile().string());
  }
  while (true) {
    for (const LoggedRequest& request : server.takeRequests()) {
      fmt::print("{} {} {}\n", request.status, request.bodyBytes, printableLine(request.target));
    }
    std::fflush(stdout);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace
}  // namespace skills::mock

int main(int count, char** words) {
  try {
    skills::mock::serve(skills::mock::parseSettings({words + 1, words + count}));
  } catch (const skills::Error& error) {
    std::fprintf(stderr, "mock-registry: %s\n%s\n", error.what(), error.hint().c_str());
    return static_cast<int>(error.code());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mock-registry: %s\n", error.what());
    return 1;
  }
}
