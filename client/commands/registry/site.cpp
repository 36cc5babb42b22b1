#include "index/site/site.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/audit/audit.hpp"
#include "client/commands/command.hpp"
#include "client/commands/registry/publishing.hpp"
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

/// Scans anew, since a release that an earlier version published has findings for its skills alone.
PluginReview reviewRelease(const PublishedVersion& version, SourceTree& tree) {
  PluginReview review;
  const Plugin plugin = readPlugin(tree, {}).value_or(Plugin());
  const FileTree files = collectFolder(tree, {}).files;
  for (const auto& [path, file] : files) {
    const bool isPrompt = path.fileName() == skillFileName || path.text().starts_with("commands/");
    const bool isForPeople = path.depth() == 1 && !isPrompt && path.text().ends_with(".md");
    const FileAccess found = isForPeople ? FileAccess() : readFileAccess(path, file, isPrompt);
    review.access["tools"].insert(found.tools.begin(), found.tools.end());
    review.access["hosts"].insert(found.hosts.begin(), found.hosts.end());
    review.access["packages"].insert(found.packages.begin(), found.packages.end());
    review.access["instructions"].insert(found.instructions.begin(), found.instructions.end());
    review.access["commands"].insert(found.commands.begin(), found.commands.end());
    if (file.executable) {
      review.access["executables"].insert(path.text());
    }
  }
  std::erase_if(review.access, [](const auto& kind) { return kind.second.empty(); });
  std::vector<Finding> findings =
      scanPluginParts(tree, plugin, plugin.manifest.name, mapped(version.skills, &PublishedSkill::path));
  for (const PublishedSkill& skill : version.skills) {
    append(findings, scanForRisks(subtree(files, skill.path), skill.name));
  }
  // The page lists executables, hooks and servers by themselves.
  std::erase_if(findings,
                [](const Finding& each) { return each.level == FindingLevel::Info && each.line == 0; });
  std::ranges::stable_sort(findings, {}, &Finding::level);
  review.risks = mapped(findings, publishedFindingOf);
  return review;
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
