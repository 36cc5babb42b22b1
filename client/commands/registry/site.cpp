#include "index/site/site.hpp"

#include <fmt/format.h>

#include "client/audit/audit.hpp"
#include "client/commands/command.hpp"
#include "client/commands/registry/output_options.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/commands/registry/release_review.hpp"
#include "client/present/registry.hpp"

namespace skills {
namespace {

/// Most tokens have lower-case letters, so this also keeps one that was given by mistake off the pages.
std::string shownTokenVariableOf(const Arguments& arguments) {
  std::string name = arguments.value("token-env").value_or("");
  if (name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != std::string::npos ||
      name.find_first_of("0123456789") == 0) {
    throw Error(ExitCode::Usage, "--token-env takes the name of a variable, in capitals",
                "write it like `--token-env ACME_TOKEN`; never give the token, since every page shows this");
  }
  return name;
}

std::map<std::string, std::string> meaningsOfChecks() {
  std::map<std::string, std::string> meanings;
  for (const Check& check : allChecks()) {
    meanings[std::string(check.id)] = meaningOf(check.id).empty()
                                          ? fmt::format("{} checks: {}.", check.id, check.summary)
                                          : fmt::format("{} marks {}.", check.id, meaningOf(check.id));
  }
  return meanings;
}

ExitCode runSite(UserSession& session, const Arguments& arguments) {
  const Environment& environment = session.environment;
  const SiteOptions options{.registry = localPathOf(arguments, "DIR", environment),
                            .output = localPathOf(arguments, "out", environment),
                            .url = publicUrlOf(arguments),
                            .tokenVariable = shownTokenVariableOf(arguments),
                            .scratchFolder = environment.cacheFolder(),
                            .now = currentTime(),
                            .dryRun = session.dryRun,
                            .audit = {reviewRelease, meaningsOfChecks()}};
  presentSite(session.terminal, environment, options, writeSite(options, session.terminal));
  return ExitCode::Success;
}

}  // namespace

Command registrySiteCommand() {
  return {
      .name = "site",
      .summary = "Write a static web site for a registry",
      .description =
          "The site has instant search, categories, and a page for each plugin. It needs no keys and no "
          "server code. Run the command again after publishing: it rewrites only what changed.",
      .positionals = {registryFolder()},
      .options = {outputFolderOption("OUT", "The folder to write to; it may be DIR, or inside it"),
                  valueOption("url", "URL",
                              "The registry's public address, for the commands on the pages; not needed "
                              "if OUT is inside DIR"),
                  valueOption(
                      "token-env", "VAR",
                      "For a registry that needs a token: the variable that the commands on the pages name"),
                  dryRunOption(), jsonOption()},
      .examples = {{"skills registry site ./registry --out ./registry",
                    "Serve the site and the registry from one address"},
                   {"skills registry site ./registry --out ./www --url https://skills.example.com",
                    "Host the site somewhere else"}},
      .run = runSite};
}

}  // namespace skills
