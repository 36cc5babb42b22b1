#include <fmt/format.h>

#include <algorithm>

#include "client/commands/command.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/present/registry.hpp"
#include "index/layout.hpp"
#include "index/local_registry.hpp"
#include "index/tuf/metadata.hpp"

namespace skills {
namespace {

/// Renewing any other role than the timestamp may mean fetching keys from a safe.
std::chrono::seconds usualNotice(const std::string& role, std::chrono::seconds timestampLifetime) {
  return role == tuf::timestampRole
             ? std::min<std::chrono::seconds>(std::chrono::days(7), timestampLifetime / 2)
             : std::chrono::days(60);
}

ExitCode runRegistryVerify(UserSession& session, const Arguments& arguments) {
  const auto notice = durationOption(arguments, "warn");
  const auto registry =
      openRegistry(arguments.required("DIR"), arguments.value("fingerprint"), arguments, session);
  const Time now = currentTime();
  const RegistryReport report = verifyRegistry(*registry, session.terminal);
  const std::chrono::seconds lifetime = layout::timestampLifetime(registry->trust().timestamp());
  std::vector<std::string> expiringRoles;
  for (const RoleSummary& role : report.roles) {
    if (role.expires - now <= notice.value_or(usualNotice(role.name, lifetime))) {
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
      .positionals = {{.name = "DIR",
                       .help = "The registry's folder, or a URL that serves it",
                       .completion = Completion::Folder}},
      .options = {valueOption("fingerprint", "SHA256", "Also check that this is the registry's fingerprint"),
                  valueOption(
                      "warn", "DURATION",
                      "Warn this long before an expiry (60d; for the timestamp, half its life or 7d)"),
                  tokenOption(), flagOption("strict", "Exit with 3 on such a warning"), jsonOption()},
      .examples = {{"skills registry verify site --strict", "What a monitor runs"},
                   {"skills registry verify https://skills.example.com", "Check what is really served"}},
      .run = runRegistryVerify};
}

}  // namespace skills
