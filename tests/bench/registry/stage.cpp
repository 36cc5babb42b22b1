#include "tests/bench/registry/stage.hpp"

#include <fmt/format.h>

#include <thread>
#include <utility>

#include "mock-registry/server.hpp"
#include "support/error.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"

namespace skills::bench {
namespace {

using namespace std::chrono_literals;

// Files are served as they are: a server that compresses JSON would only lower the figures.
constexpr auto configuration = R"(
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
  log_format sizes '$bytes_sent $uri';
  access_log access.log sizes;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{ listen {}; root "{}"; log_not_found off; }}
}})";

}  // namespace

Stage::Stage(Path skillsProgram, const Path& workFolder)
    : program(std::move(skillsProgram)), scratch(workFolder, "run-"), url_(mock::unreachableUrl()) {
  Environment environment = Environment::ofThisProcess();
  environment.variables["PATH"] += ":/usr/sbin";
  const auto nginx = findProgram("nginx", environment);
  if (!nginx) {
    throw Error(ExitCode::Failed, "nginx is not installed", "install the package nginx");
  }
  const Path& folder = scratch.path();
  replaceFile(folder / "nginx.conf",
              fmt::format(configuration, replaceAll(url_, "http://", ""), (workFolder / "served").string()));
  Child& server =
      nginx_.emplace(std::vector<std::string>{*nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"},
                     environment, folder / "nginx.log");
  while (!statusOf(folder / "nginx.pid").exists()) {
    if (!server.running()) {
      server.wait();
    }
    std::this_thread::sleep_for(10ms);
  }
}

std::string Stage::urlOf(const SyntheticRegistry& registry) const {
  return fmt::format("{}/{}", url_, registry.plugins);
}

Traffic Stage::takeTraffic() {
  // nginx logs a request after it has answered.
  std::this_thread::sleep_for(20ms);
  std::string log = readFile(scratch.path() / "access.log").substr(logOffset_);
  log.erase(log.rfind('\n') + 1);
  logOffset_ += log.size();
  Traffic traffic;
  for (const auto line : splitLines(log)) {
    const std::uint64_t bytes = parseUnsigned(line.substr(0, line.find(' '))).value_or(0);
    ++traffic.requests;
    traffic.bytes += bytes;
    traffic.shardBytes += line.ends_with(".json.gz") ? bytes : 0;
    traffic.archiveBytes += line.ends_with(".tar.gz") ? bytes : 0;
  }
  return traffic;
}

User::User(const Stage& stage) : program_(stage.program), home_(stage.scratch.path(), "home-") {}

Child User::start(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {program_, "-C", home()});
  return {
      std::move(arguments), {.variables = {{"HOME", home()}, {"PATH", "/usr/bin:/bin"}}}, home() / "output"};
}

Cost User::addMarketplace(const std::string& url, const SyntheticRegistry& registry) const {
  return run({"marketplace", "add", url, "--fingerprint", registry.fingerprint()});
}

}  // namespace skills::bench
