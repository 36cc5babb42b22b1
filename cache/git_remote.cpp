#include "cache/git_remote.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <set>

#include "support/collections.hpp"
#include "support/http/credentials.hpp"
#include "support/http/http.hpp"
#include "support/http/url.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::uint64_t defaultTimeoutMs = 300'000;

/// A git hook or alias that runs this program sets these, and they would point git at the wrong repository.
constexpr std::array repositoryVariables{"GIT_ALTERNATE_OBJECT_DIRECTORIES",
                                         "GIT_COMMON_DIR",
                                         "GIT_CONFIG",
                                         "GIT_GRAFT_FILE",
                                         "GIT_IMPLICIT_WORK_TREE",
                                         "GIT_INDEX_FILE",
                                         "GIT_INTERNAL_SUPER_PREFIX",
                                         "GIT_NAMESPACE",
                                         "GIT_OBJECT_DIRECTORY",
                                         "GIT_PREFIX",
                                         "GIT_QUARANTINE_PATH",
                                         "GIT_REPLACE_REF_BASE",
                                         "GIT_SHALLOW_FILE",
                                         "GIT_WORK_TREE"};

/// Git would hand a login that worked to each of the user's helpers, to be stored. So this is the only one.
constexpr const char* loginHelper =
    R"(!f() { test "$1" = get && printf 'username=%s\npassword=%s\n' "$SKILLS_GIT_USER" "$SKILLS_GIT_PASSWORD"; }; f)";

void addRemoteSettings(GitCall& call, const Environment& environment) {
  const GitRemote& remote = *call.remote;
  std::string url = remote.url;
  if (!remote.credentials.empty()) {
    url.insert(url.find("://") + 3, encodeUserInfo(remote.credentials) + "@");
  }
  if (remote.credentials.find(':') != npos) {
    // Git would hand a password that worked to each helper, to be stored.
    call.settings.emplace_back("credential.helper", "");
  }
  if (remote.login) {
    call.settings.emplace_back("credential.helper", "");
    call.settings.emplace_back(fmt::format("credential.{}.helper", remote.login->origin), loginHelper);
  }
  if (const auto address = Url::parseHttp(remote.url);
      address && !remote.isOwnHost &&
      netrcDefaultsFor(environment.namedHome().value_or("/") / ".netrc", address->hostName())) {
    // Git has no switch for .netrc, but libcurl passes over it once it is given a user, even an empty one.
    call.settings.emplace_back("http.emptyAuth", "true");
  }
  const std::string section = fmt::format("remote.{}.", gitRemoteName);
  call.settings.emplace_back(section + "url", url);
  // With both of these set, git does not write them to the repository, where other calls would see them.
  // A fetch from a dumb server would start itself again without end.
  if (contains(call.arguments, withoutFiles) || contains(call.arguments, onlyCommits)) {
    call.settings.emplace_back(section + "promisor", "true");
    call.settings.emplace_back(section + "partialCloneFilter", "blob:none");
  }
  append(call.settings, std::initializer_list<std::pair<std::string, std::string>>{
                            {"core.hooksPath", "/dev/null"},
                            {"protocol.ext.allow", "never"},
                            {"maintenance.auto", "false"},
                            {"gc.auto", "0"},
                            {"fetch.writeCommitGraph", "false"},
                            {"fetch.unpackLimit", "1"},
                        });
}

/// Settings travel in the environment, after the user's own, so that no file ever holds a credential.
Environment environmentFor(const Path& repository, Environment environment, const GitCall& call) {
  auto& variables = environment.variables;
  for (const char* name : repositoryVariables) {
    variables.erase(name);
  }
  variables["GIT_DIR"] = repository.string();
  variables["GIT_NO_LAZY_FETCH"] = "1";
  variables["GIT_NO_REPLACE_OBJECTS"] = "1";
  variables["GIT_TERMINAL_PROMPT"] = "0";
  variables["LC_ALL"] = "C";
  // Each git process would ask anew, so `findLogin` asks in their place.
  variables["GIT_ASKPASS"] = "";
  if (call.remote != nullptr && call.remote->login) {
    variables["SKILLS_GIT_USER"] = call.remote->login->user;
    variables["SKILLS_GIT_PASSWORD"] = call.remote->login->password;
  }
  if (call.remote != nullptr && !call.remote->interactive) {
    // Git for Windows' launcher gives ssh a hidden console. This way each question fails, even there.
    if (variables.try_emplace("SSH_ASKPASS_REQUIRE", "force").second) {
      variables["SSH_ASKPASS"] = "false";
    }
    variables.try_emplace("GCM_INTERACTIVE", "never");
  }
  // A command that the user chose may take no such option.
  if (call.remote != nullptr && call.remote->isGuessed && !environment.get("GIT_SSH") &&
      runProcess({{"git", "config", "core.sshCommand"}, environment}).exitCode != 0) {
    variables.try_emplace("GIT_SSH_COMMAND", "ssh -o BatchMode=yes");
  }
  std::uint64_t count = parseUnsigned(environment.get("GIT_CONFIG_COUNT").value_or("")).value_or(0);
  for (const auto& [key, value] : call.settings) {
    variables[fmt::format("GIT_CONFIG_KEY_{}", count)] = key;
    variables[fmt::format("GIT_CONFIG_VALUE_{}", count)] = value;
    ++count;
  }
  variables["GIT_CONFIG_COUNT"] = std::to_string(count);
  return environment;
}

std::string firstComplaint(const ProcessResult& result) {
  for (std::string_view line : splitLines(result.errors)) {
    if (!trim(line).empty() && !line.starts_with("warning:") && !line.starts_with("Warning:")) {
      line.remove_prefix(line.starts_with("fatal: ") || line.starts_with("error: ") ? 7 : 0);
      // The user's `insteadOf` rules can put a credential into any URL.
      return shorten(printableLine(withoutCredentials(line)), 300);
    }
  }
  return fmt::format("git ended with code {}", result.exitCode);
}

}  // namespace

bool isGitUrl(std::string_view text) {
  constexpr std::array<std::string_view, 5> schemes{"https", "http", "ssh", "git", "file"};
  const std::size_t colon = text.find(':');
  if (colon == npos || colon == 0 || colon + 1 == text.size() || text.starts_with('-') ||
      printableLine(text) != text) {
    return false;
  }
  if (startsLikeUrl(text)) {
    return contains(schemes, text.substr(0, colon)) && Url::parse(text);
  }
  return text[colon + 1] != ':' && text.substr(0, colon).find_first_of("/ ") == npos;
}

bool isGitRefName(std::string_view text) {
  const auto isSoundPart = [](std::string_view part) {
    return !part.empty() && !part.starts_with('.') && !part.ends_with(".lock");
  };
  return !text.starts_with('-') && !text.starts_with('+') && !text.ends_with('.') &&
         text.find_first_of(" ~^:?*[\\") == npos && text.find("..") == npos && text.find("@{") == npos &&
         printableLine(text) == text && std::ranges::all_of(split(text, '/'), isSoundPart);
}

bool isGitObjectId(std::string_view text) {
  return text.size() == 40 && text.find_first_not_of("0123456789abcdefABCDEF") == npos;
}

ProcessResult runGit(const Path& repository, const Environment& environment, GitCall call) {
  ProcessRequest request{.arguments = {"git"}, .input = std::move(call.input), .onOutput = call.onOutput};
  append(request.arguments, call.arguments);
  if (call.remote != nullptr) {
    addRemoteSettings(call, environment);
    const auto timeout = parseUnsigned(environment.get("SKILLS_CLONE_TIMEOUT_MS").value_or(""));
    request.timeout = std::chrono::milliseconds(timeout.value_or(defaultTimeoutMs));
    request.detachFromTerminal = !call.remote->interactive;
  }
  request.environment = environmentFor(repository, environment, call);
  // The waits for one silent host must not add up over its repositories.
  static std::mutex mutex;
  static std::set<std::string> silentHosts;
  const std::string url = call.remote == nullptr ? "" : call.remote->url;
  const std::string host =
      url.substr(0, url.find("://") == npos ? url.find(':') : url.find('/', url.find("://") + 3));
  if (const std::scoped_lock held(mutex);
      call.remote != nullptr && !call.remote->interactive && silentHosts.contains(host)) {
    return {.exitCode = 1, .timedOut = true};
  }
  ProcessResult result = runProcess(request);
  if (const std::scoped_lock held(mutex); result.timedOut) {
    silentHosts.insert(host);
  }
  return result;
}

bool wasDeniedAccess(const ProcessResult& result) {
  constexpr std::array signs{"could not read Username", "could not read Password", "Authentication failed",
                             "Permission denied",       "Repository not found",    "returned error: 403"};
  return std::ranges::any_of(signs, [&](const char* sign) { return result.errors.find(sign) != npos; });
}

Error unsupportedObjectIds(const GitRemote& remote) {
  return {ExitCode::Refused,
          fmt::format("{} is a SHA-256 repository, and only SHA-1 ones can be read", remote.url),
          "clone it and add the folder, or add an archive of it"};
}

Error gitFailure(const GitRemote& remote, const ProcessResult& result) {
  if (result.errors.find("mismatched algorithms") != npos || result.errors.find("object format") != npos) {
    return unsupportedObjectIds(remote);
  }
  if (result.timedOut) {
    return {ExitCode::Failed, fmt::format("{} took too long to answer", remote.url),
            "try again, or allow more time with SKILLS_CLONE_TIMEOUT_MS"};
  }
  // An older git ignores settings in the environment, and so takes the remote's name for a path.
  if (result.errors.find(fmt::format("'{}' does not appear", gitRemoteName)) != npos) {
    return {ExitCode::Failed, "this git is too old", "install git 2.31 or later"};
  }
  if (result.errors.find("No space left") != npos) {
    return {ExitCode::Failed, fmt::format("the disk is too full to fetch {}", remote.url),
            "free some space, as with `skills cache clean`"};
  }
  const std::string check = fmt::format("`git ls-remote {}`", shellQuote(remote.url));
  if (wasDeniedAccess(result)) {
    return {ExitCode::Failed,
            fmt::format("{} does not exist, or needs credentials that git lacks", remote.url),
            fmt::format(
                "check the name; for a private repository, {}set up a credential helper or an SSH key until "
                "{} works",
                remote.url.starts_with("https://github.com/") ? "set GH_TOKEN, run `gh auth login`, or " : "",
                check)};
  }
  return {ExitCode::Failed, fmt::format("cannot fetch {}: {}", remote.url, firstComplaint(result)),
          fmt::format("check the address and the network with {}; --offline uses what is cached", check)};
}

}  // namespace skills
