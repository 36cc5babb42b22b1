#include <fmt/format.h>
#include <fmt/ranges.h>

#include "client/commands/publishing.hpp"
#include "client/operations/session.hpp"
#include "index/local_registry.hpp"
#include "index/tuf/metadata.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Renewing any other role than the timestamp may mean fetching keys from a safe.
std::chrono::seconds usualNotice(const std::string& role) {
  return std::chrono::days(role == tuf::timestampRole ? 7 : 60);
}

void requireFingerprint(const fs::path& folder, const std::string& given) {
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

ExitCode runRegistryVerify(Session& session, const Arguments& arguments) {
  const fs::path folder = session.environment.resolve(arguments.required("DIR"));
  const auto notice = durationOption(arguments, "warn");
  if (const auto fingerprint = arguments.value("fingerprint")) {
    requireFingerprint(folder, *fingerprint);
  }
  const Time now = currentTime();
  const RegistryReport report = verifyRegistry(folder, now, session.terminal);

  session.terminal.print(styled(Style::Good, "Verified") +
                         fmt::format(" the registry {}: {}, {}", report.identity.name,
                                     countOf(report.plugins, "plugin"), countOf(report.versions, "version")));
  session.terminal.print("Fingerprint: " + report.identity.fingerprint.hex());
  Table table{.headings = {"ROLE", "EXPIRES", "KEYS"}};
  Json roles = Json::array();
  bool anyExpiring = false;
  for (const RoleStanding& role : report.roles) {
    const bool expiring = role.expires - now <= notice.value_or(usualNotice(role.name));
    if (expiring) {
      anyExpiring = true;
      session.terminal.warn(fmt::format("the {} metadata expires in {}: run `skills registry refresh`",
                                        role.name, formatDuration(role.expires - now)));
    }
    table.rows.push_back({role.name, formatTime(role.expires),
                          fmt::format("{} of {:.8}", role.threshold, fmt::join(role.keyIds, ", "))});
    roles.push_back({{"role", role.name},
                     {"expires", formatTime(role.expires)},
                     {"expiring", expiring},
                     {"threshold", role.threshold},
                     {"keys", role.keyIds}});
  }
  session.terminal.print(table);
  if (session.json) {
    session.terminal.json({{"name", report.identity.name},
                           {"fingerprint", report.identity.fingerprint.hex()},
                           {"plugins", report.plugins},
                           {"versions", report.versions},
                           {"roles", std::move(roles)}});
  }
  return anyExpiring && arguments.has("strict") ? ExitCode::Refused : ExitCode::Success;
}

}  // namespace

Command registryVerifyCommand() {
  return {
      .spec = {.name = "verify",
               .summary = "Check a whole registry, and warn of expiry",
               .description =
                   "Checks every signature, document and archive as a client would. It needs no key, so "
                   "it can watch a mirror too.",
               .positionals = {registryFolder()},
               .options = {valueOption("fingerprint", "SHA256",
                                       "Also check that this is the registry's fingerprint"),
                           valueOption("warn", "DURATION",
                                       "Warn this long before an expiry (7d for the timestamp, else 60d)"),
                           flagOption("strict", "Exit with 3 on such a warning"), jsonOption()},
               .examples = {{"skills registry verify site --strict", "What a monitor runs"}}},
      .run = runRegistryVerify};
}

}  // namespace skills
