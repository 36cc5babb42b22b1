#include "index/site/site.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/audit/audit.hpp"
#include "client/commands/command.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/commands/registry/release_review.hpp"
#include "client/present/registry.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/http/url.hpp"

namespace skills {
namespace {

std::string publicUrlOf(const Arguments& arguments) {
  std::string url = arguments.value("url").value_or("");
  if (url.empty()) {
    return url;
  }
  const auto parts = Url::parseHttp(url);
  if (!parts) {
    throw Error(ExitCode::Usage, "--url must be a web address",
                "write it like `--url https://skills.example.com`");
  }
  if (!parts->userInfo.empty()) {
    throw Error(ExitCode::Usage, "--url holds a credential, which every page would show",
                "leave out the part before `@`");
  }
  return url;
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
  const SiteOptions options{.registry = environment.resolve(arguments.required("DIR")),
                            .output = environment.resolve(arguments.required("out")),
                            .url = publicUrlOf(arguments),
                            .scratchFolder = environment.cacheFolder(),
                            .now = currentTime(),
                            .dryRun = session.dryRun,
                            .audit = {reviewRelease, meaningsOfChecks()}};
  presentSite(session.terminal, environment, options, writeSite(options, session.terminal));
  return ExitCode::Success;
}

}  // namespace

Command registrySiteCommand() {
  OptionSpec output =
      valueOption("out", "OUT", "The folder to write to; it may be DIR, or inside it", Completion::Folder);
  output.required = true;
  return {.name = "site",
          .summary = "Write a static web site for a registry",
          .description =
              "The site has instant search, categories, and a page for each plugin. It needs no keys and no "
              "server code. Run the command again after publishing: it rewrites only what changed.",
          .positionals = {registryFolder()},
          .options = {output,
                      valueOption("url", "URL",
                                  "The registry's public address, for the commands on the pages; not needed "
                                  "if OUT is inside DIR"),
                      dryRunOption(), jsonOption()},
          .examples = {{"skills registry site ./registry --out ./registry",
                        "Serve the site and the registry from one address"},
                       {"skills registry site ./registry --out ./www --url https://skills.example.com",
                        "Host the site somewhere else"}},
          .run = runSite};
}

}  // namespace skills
