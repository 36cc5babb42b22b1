#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/commands/registry/amendment.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/present/user_session.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

PositionalSpec releaseNames(std::string help) {
  return {.name = "RELEASE", .count = PositionalSpec::Count::AtLeastOne, .help = std::move(help)};
}

/// All in one publication.
ExitCode amendReleases(UserSession& session, const Arguments& arguments, const std::string& action) {
  const auto amendments = mapped(arguments.values("RELEASE"), [&](const std::string& word) {
    return parseAmendment((arguments.has("undo") ? "un" : "") + action, word, arguments);
  });
  Publisher publisher(publisherOptions(session, arguments), session.terminal);
  std::vector<std::string> lines;
  for (const Amendment& amendment : amendments) {
    append(lines, applyAmendment(amendment, publisher));
  }
  if (action == "revoke" && lines.size() > amendments.size() && session.mayAsk() && !session.dryRun &&
      !session.terminal.confirm(fmt::format("Revoke {} for good?", countOf(lines.size(), "version")),
                                false)) {
    throw Error(ExitCode::Failed, "nothing was revoked", "--dry-run lists the versions");
  }
  publisher.commit();
  for (const std::string& line : lines) {
    presentLine(session.terminal, line);
  }
  noteDryRun(session);
  return ExitCode::Success;
}

}  // namespace

Command registryDeprecateCommand() {
  return {.name = "deprecate",
          .summary = "Tell a plugin's users to move on",
          .description =
              "It can still be installed. `add`, `update`, `outdated`, `info` and the site show the reason.",
          .positionals = {registryFolder(), releaseNames("A plugin's name")},
          .options = {keysOption(), valueOption("reason", "TEXT", "Why"),
                      valueOption("successor", "NAME", "The plugin to use in its place"),
                      flagOption("undo", "Take that back"), dryRunOption()},
          .examples =
              {{"skills registry deprecate site pdf --reason 'Merged' --successor office --keys ~/acme-keys",
                "Point to a successor"}},
          .run = [](UserSession& session, const Arguments& arguments) {
            return amendReleases(session, arguments, "deprecate");
          }};
}

Command registryYankCommand() {
  return {
      .name = "yank",
      .summary = "Stop a version from being chosen",
      .description = "A project whose lock names the version can still restore it.",
      .positionals = {registryFolder(), releaseNames("NAME@VERSION or NAME@RANGE")},
      .options = {keysOption(), flagOption("undo", "Offer the version again"), dryRunOption()},
      .examples = {{"skills registry yank site pdf@1.2.0 --keys ~/acme-keys", "Withdraw a faulty release"}},
      .run = [](UserSession& session, const Arguments& arguments) {
        return amendReleases(session, arguments, "yank");
      }};
}

Command registryRevokeCommand() {
  const OptionSpec reason =
      neededOption(valueOption("reason", "TEXT", "Shown to everyone who has it installed, or asks for it"));
  return {
      .name = "revoke",
      .summary = "Bar a dangerous version for good",
      .description =
          "The version is never installed again, not even from a lock. Each machine that learns "
          "of it moves to a safe version, or takes the plugin out. Clients remember a revocation, so it "
          "cannot be undone.",
      .positionals = {registryFolder(), releaseNames("NAME@VERSION, NAME@RANGE, or NAME for all versions")},
      .options = {reason, keysOption(), yesOption(), dryRunOption()},
      .examples = {{"skills registry revoke site pdf@1.2.0 --reason 'leaks tokens' --keys ~/acme-keys",
                    "Bar a release"}},
      .run = [](UserSession& session, const Arguments& arguments) {
        return amendReleases(session, arguments, "revoke");
      }};
}

}  // namespace skills
