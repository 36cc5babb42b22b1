#include <fmt/format.h>

#include <map>
#include <mutex>

#include "cache/git_remote.hpp"
#include "support/http/url.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// The user's `insteadOf` rules and redirects can lead elsewhere, so git's own word counts.
std::optional<Url> denyingUrl(const GitRemote& remote, const std::string& errors) {
  const std::size_t quote = errors.find(" 'http");
  const std::size_t start = quote + 2;
  return Url::parseHttp(quote == std::string::npos ? remote.url
                                                   : errors.substr(start, errors.find('\'', start) - start));
}

std::string tokenOfGh(const Url& url, const Environment& environment) {
  if (!url.secure() || !findProgram("gh", environment)) {
    return {};
  }
  ProcessRequest request{.arguments = {"gh", "auth", "token", "--hostname", url.host},
                         .environment = environment,
                         .timeout = std::chrono::seconds(20),
                         .detachFromTerminal = true};
  // With one of these set, it would answer for any host.
  for (const char* name : {"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}) {
    request.environment.variables.erase(name);
  }
  const ProcessResult result = runProcess(request);
  return result.exitCode == 0 ? std::string(trim(result.output)) : "";
}

GitLogin loginOfAskpass(const Url& url, const Environment& environment) {
  ProcessRequest request{.arguments = {"git", "-c", "credential.helper=", "credential", "fill"},
                         .environment = {environment.variables, "/"},
                         .input = fmt::format("url={}://{}{}{}\n\n", url.scheme, url.userInfo,
                                              url.userInfo.empty() ? "" : "@", url.host)};
  request.environment.variables["GIT_TERMINAL_PROMPT"] = "0";
  const ProcessResult result = runProcess(request);
  GitLogin login{.origin = url.origin()};
  for (const std::string_view line : splitLines(result.output)) {
    for (const auto& [key, value] : {std::pair{"username=", &login.user}, {"password=", &login.password}}) {
      if (line.starts_with(key)) {
        *value = line.substr(line.find('=') + 1);
      }
    }
  }
  return login;
}

}  // namespace

std::vector<std::string> tokenVariablesFor(const std::string& origin, const Environment& environment) {
  const std::string named = lowerAscii(environment.get("GH_HOST").value_or("github.com"));
  if (origin == "https://github.com" || (origin == "https://" + named && named.ends_with(".ghe.com"))) {
    return {"GH_TOKEN", "GITHUB_TOKEN"};
  }
  if (origin == "https://" + named) {
    return {"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"};
  }
  return {};
}

void findLogin(const GitRemote& remote, const ProcessResult& denial, const Environment& environment,
               const std::function<bool(const GitLogin&)>& tryLogin) {
  const std::optional<Url> url = denyingUrl(remote, denial.errors);
  if (!url) {
    return;
  }
  const auto withToken = [&](const std::string& token) {
    return GitLogin{url->origin(), "x-access-token", token};
  };
  const auto works = [&](const GitLogin& login) { return !login.password.empty() && tryLogin(login); };
  // Repositories are fetched side by side, and a person should answer once for all of a host's.
  const auto once = [&](const char* program, const std::function<GitLogin()>& ask) {
    static std::mutex asking;
    static std::map<std::string, GitLogin> answers;
    const std::scoped_lock lock(asking);
    const std::string key = fmt::format("{} {} {}", program, url->userInfo, url->origin());
    return answers.contains(key) ? answers.at(key) : answers[key] = ask();
  };
  for (const std::string& name : tokenVariablesFor(url->origin(), environment)) {
    if (works(withToken(environment.get(name).value_or("")))) {
      return;
    }
  }
  if (!works(once("gh", [&] { return withToken(tokenOfGh(*url, environment)); }))) {
    works(once("askpass", [&] { return loginOfAskpass(*url, environment); }));
  }
}

}  // namespace skills
