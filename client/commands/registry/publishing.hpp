/// What the `registry` commands share.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string_view>

#include "client/audit/audit.hpp"
#include "client/cli/command.hpp"
#include "client/present/user_session.hpp"
#include "index/publisher.hpp"
#include "index/reading/folder_registry.hpp"
#include "index/submission.hpp"

namespace skills {

PositionalSpec registryFolder();  ///< DIR
OptionSpec keysOption();          ///< --keys KEYDIR
OptionSpec strictAuditOption();   ///< --strict
OptionSpec encryptOption();       ///< --encrypt
OptionSpec expiresOption();       ///< --expires DURATION

OptionSpec tokenOption();     ///< --token-env VAR
OptionSpec takeOverOption();  ///< --force

/// The path that an argument names. Throws a `Usage` error for a URL, which would make a folder of that name.
Path localPathOf(const Arguments& arguments, std::string_view name, const Environment& environment);
/// The registry at a URL or in a folder, with the token that --token-env names. With a `fingerprint`, it must
/// have that one.
std::unique_ptr<FolderRegistry> openRegistry(const std::string& location,
                                             const std::optional<std::string>& fingerprint,
                                             const Arguments& arguments, UserSession& session);
/// A name's releases come one way: from folders, from its team, or from one source. Throws `Refused` if
/// `release` comes another.
void requireSameRoute(const std::optional<PluginDocument>& published, const PublishedVersion& release);

/// Reads DIR and the options above. `session` must outlive the result, which may ask it for a passphrase.
PublisherOptions publisherOptions(UserSession& session, const Arguments& arguments);
/// Throws a `Usage` error for anything but a duration above zero.
std::optional<std::chrono::seconds> durationOption(const Arguments& arguments, std::string_view name);

/// A release must not carry the registry or its keys. Throws `Refused` if `folder` holds either.
void requireNoRegistryIn(const Path& folder, const PublisherOptions& options, const Environment& environment);
/// What stops a release, besides hidden text. Each includes those before it.
enum class AuditBar {
  Refusal,    ///< `add` would refuse it.
  LostParts,  ///< One of its parts cannot be read.
  AnyError,
};
/// Audits the plugin and each skill, and records the findings in the release. Throws `Refused` for those that
/// `bar` names.
void auditSubmission(Submission& submission, AuditBar bar, UserSession& session);

/// The audited releases of the plugins in a folder, with --version and --strict.
std::vector<Submission> submissionsIn(const Path& folder, UserSession& session, const Arguments& arguments);
PublishedFinding publishedFindingOf(const Finding& finding);
/// Ends a command's output by saying, in a dry run, that nothing was written.

void noteDryRun(UserSession& session);

}  // namespace skills
