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
/// Audits each skill, scans the other parts, and records the findings in the release. Throws `Refused` for
/// hidden text and, if `strict`, for any error.
void auditSubmission(Submission& submission, bool strict, UserSession& session);

/// Ends a command's output by saying, in a dry run, that nothing was written.
PublishedFinding publishedFindingOf(const Finding& finding);

void noteDryRun(UserSession& session);

}  // namespace skills
