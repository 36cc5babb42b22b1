#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"
#include "support/process/environment.hpp"
#include "support/process/process.hpp"

namespace skills {

/// A user and a password for one "scheme://host".
struct GitLogin {
  std::string origin;
  std::string user;
  std::string password;
};

/// A repository, and how to reach it.
struct GitRemote {
  std::string url;
  std::string credentials;  ///< "user:password", for an http or https URL.
  bool offline = false;
  /// Lets ssh use the terminal, for a passphrase or an unknown host.
  bool interactive = false;
  /// The user did not name this address, so ssh must ask nothing about it.
  bool isGuessed = false;
  /// Whether the `default` entry of .netrc may go to it.
  bool isOwnHost = true;
  /// Takes the place of the user's credential helpers.
  std::optional<GitLogin> login;
};

/// The name by which `runGit`'s commands know the remote.
constexpr const char* gitRemoteName = "skills-source";
/// The options that make a fetch partial.
constexpr const char* withoutFiles = "--filter=blob:none";
constexpr const char* onlyCommits = "--filter=tree:0";

/// An https, http, ssh, git or file URL, or "[user@]host:path". Never a remote helper or an option.
bool isGitUrl(std::string_view text);
/// By the rules of `git check-ref-format`, and never readable as an option or a refspec.
bool isGitRefName(std::string_view text);
/// Forty hex digits.
bool isGitObjectId(std::string_view text);

struct GitCall {
  std::vector<std::string> arguments;
  std::string input;
  ChunkSink onOutput;
  /// Only a call that is given the remote can use the network: others see missing objects as missing.
  const GitRemote* remote = nullptr;
  /// Pairs of key and value, for this call alone.
  std::vector<std::pair<std::string, std::string>> settings;
};

/// Runs the `git` program on a bare repository, with the user's own configuration but no hook or prompt.
ProcessResult runGit(const Path& repository, const Environment& environment, GitCall call);

/// Whether git failed because the server wants credentials, or hides the repository without them.
bool wasDeniedAccess(const ProcessResult& result);
/// Offers `tryLogin` one login after another for the host that denied access, until it returns true: that
/// host's own token variables, the token of `gh`, and the answer of git's askpass program. Neither of those
/// two programs is asked twice.
void findLogin(const GitRemote& remote, const ProcessResult& denial, const Environment& environment,
               const std::function<bool(const GitLogin&)>& tryLogin);
/// The names of the variables that may hold a token for this "scheme://host".
std::vector<std::string> tokenVariablesFor(const std::string& origin, const Environment& environment);
Error unsupportedObjectIds(const GitRemote& remote);
/// What git said about a failed call, without credentials, and the next step.
Error gitFailure(const GitRemote& remote, const ProcessResult& result);

}  // namespace skills
