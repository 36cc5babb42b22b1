#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/present/user_session.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using Amend = std::function<bool(Publisher&, const std::string& name, const std::string& version)>;

PositionalSpec releaseNames() {
  return {.name = "NAME@VERSION", .count = PositionalSpec::Count::AtLeastOne, .help = "A published version"};
}

/// Applies `amend` to each named version, all in one publication, and says that each is now in `state`.
ExitCode amendReleases(UserSession& session, const Arguments& arguments, std::string_view state,
                       const Amend& amend) {
  const std::vector<std::string>& named = arguments.values(releaseNames().name);
  for (const std::string& release : named) {
    if (const auto parts = split(release, '@'); parts.size() != 2 || parts[0].empty() || parts[1].empty()) {
      throw Error(ExitCode::Usage, fmt::format("`{}` does not name one version of a plugin", release),
                  "write it as NAME@VERSION, such as pdf@1.2.0");
    }
  }
  Publisher publisher(publisherOptions(session, arguments), session.terminal);
  std::vector<std::string> lines;
  for (const std::string& release : named) {
    const auto parts = split(release, '@');
    const bool changed = amend(publisher, std::string(parts[0]), std::string(parts[1]));
    lines.push_back(fmt::format("{} {} is {} {}", parts[0], parts[1], changed ? "now" : "already", state));
  }
  publisher.commit();
  for (const std::string& line : lines) {
    presentLine(session.terminal, line);
  }
  noteDryRun(session);
  return ExitCode::Success;
}

ExitCode runYank(UserSession& session, const Arguments& arguments) {
  const bool yanked = !arguments.has("undo");
  return amendReleases(session, arguments, yanked ? "yanked" : "not yanked",
                       [&](Publisher& publisher, const std::string& name, const std::string& version) {
                         return publisher.setYanked(name, version, yanked);
                       });
}

ExitCode runRevoke(UserSession& session, const Arguments& arguments) {
  const std::string reason = printableLine(arguments.required("reason"));
  if (reason.empty()) {
    throw Error(ExitCode::Usage, "the reason is empty",
                "say in --reason what users who installed it should know");
  }
  return amendReleases(session, arguments, "revoked",
                       [&](Publisher& publisher, const std::string& name, const std::string& version) {
                         return publisher.revoke(name, version, reason);
                       });
}

}  // namespace

Command registryYankCommand() {
  return {
      .name = "yank",
      .summary = "Stop a version from being chosen",
      .description = "A project whose lock names the version can still restore it.",
      .positionals = {registryFolder(), releaseNames()},
      .options = {keysOption(), flagOption("undo", "Offer the version again"), dryRunOption()},
      .examples = {{"skills registry yank site pdf@1.2.0 --keys ~/acme-keys", "Withdraw a faulty release"}},
      .run = runYank};
}

Command registryRevokeCommand() {
  OptionSpec reason = valueOption("reason", "TEXT", "Shown to everyone who has it installed, or asks for it");
  reason.required = true;
  return {.name = "revoke",
          .summary = "Bar a dangerous version for good",
          .description =
              "The version is never installed again, not even from a lock. `outdated` and `doctor` report "
              "installed copies. Clients remember a revocation, so it cannot be undone.",
          .positionals = {registryFolder(), releaseNames()},
          .options = {reason, keysOption(), dryRunOption()},
          .examples = {{"skills registry revoke site pdf@1.2.0 --reason 'leaks tokens' --keys ~/acme-keys",
                        "Bar a release"}},
          .run = runRevoke};
}

}  // namespace skills
