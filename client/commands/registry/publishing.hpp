/// What the `registry` commands share.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "client/audit/audit.hpp"
#include "client/cli/command.hpp"
#include "client/present/user_session.hpp"
#include "index/publisher.hpp"
#include "index/submission.hpp"

namespace skills {

PositionalSpec registryFolder();  ///< DIR
OptionSpec keysOption();          ///< --keys KEYDIR
OptionSpec strictAuditOption();   ///< --strict
OptionSpec encryptOption();       ///< --encrypt
OptionSpec expiresOption();       ///< --expires DURATION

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

/// Ends a command's output by saying, in a dry run, that nothing was written.
PublishedFinding publishedFindingOf(const Finding& finding);

void noteDryRun(UserSession& session);

}  // namespace skills
