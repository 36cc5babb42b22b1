#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/present/registry.hpp"
#include "index/local_registry.hpp"
#include "index/tuf/metadata.hpp"

namespace skills {
namespace {

/// Renewing any other role than the timestamp may mean fetching keys from a safe.
std::chrono::seconds usualNotice(const std::string& role) {
  return std::chrono::days(role == tuf::timestampRole ? 7 : 60);
}

void requireFingerprint(const Path& folder, const std::string& given) {
  const auto expected = Digest::parse(given);
  if (!expected) {
    throw Error(ExitCode::Usage, fmt::format("`{}` is not a fingerprint", given),
                "give the 64 hex digits that `skills registry init` printed");
  }
  if (const Digest actual = identifyRegistry(folder).fingerprint; actual != *expected) {
    throw Error(ExitCode::Unverified,
                fmt::format("the registry's fingerprint is {}, not {}", actual.hex(), expected->hex()),
                "this is another registry, or its first root was replaced: restore it from a backup");
  }
}

ExitCode runRegistryVerify(UserSession& session, const Arguments& arguments) {
  const Path folder = session.environment.resolve(arguments.required("DIR"));
  const auto notice = durationOption(arguments, "warn");
  if (const auto fingerprint = arguments.value("fingerprint")) {
    requireFingerprint(folder, *fingerprint);
  }
  const Time now = currentTime();
  const RegistryReport report = verifyRegistry(folder, now, session.terminal);
  std::vector<std::string> expiringRoles;
  for (const RoleSummary& role : report.roles) {
    if (role.expires - now <= notice.value_or(usualNotice(role.name))) {
      expiringRoles.push_back(role.name);
    }
  }
  presentVerifiedRegistry(session.terminal, report, expiringRoles, now);
  return !expiringRoles.empty() && arguments.has("strict") ? ExitCode::Refused : ExitCode::Success;
}

}  // namespace

Command registryVerifyCommand() {
  return {
      .name = "verify",
      .summary = "Check a whole registry, and warn of expiry",
      .description =
          "Checks every signature, document and archive as a client would. It needs no key, so it can watch "
          "a mirror too.",
      .positionals = {registryFolder()},
      .options = {valueOption("fingerprint", "SHA256", "Also check that this is the registry's fingerprint"),
                  valueOption("warn", "DURATION",
                              "Warn this long before an expiry (7d for the timestamp, else 60d)"),
                  flagOption("strict", "Exit with 3 on such a warning"), jsonOption()},
      .examples = {{"skills registry verify site --strict", "What a monitor runs"}},
      .run = runRegistryVerify};
}

}  // namespace skills
