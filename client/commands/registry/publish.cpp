#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cache/archive.hpp"
#include "client/commands/command.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/commands/registry/statement.hpp"
#include "client/commands/registry/unignored_files.hpp"
#include "client/present/registry.hpp"
#include "index/local_registry.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

AuditBar barOf(const Arguments& arguments) {
  return arguments.has("strict") ? AuditBar::AnyError : AuditBar::LostParts;
}

/// A folder is a plugin, a collection of them, or one skill that becomes a plugin of its name.
std::vector<Plugin> pluginsIn(SourceTree& tree, const Path& folder, UserSession& session) {
  if (auto plugin = readPlugin(tree, {})) {
    return {std::move(*plugin)};
  }
  // A plugin that was passed over would be missing from the release.
  struct Refuser : Reporter {
    void warn(std::string_view message) override {
      throw Error(ExitCode::Refused, std::string(message), "correct it, or name the other plugins' folders");
    }
  } refuser;
  std::vector<Plugin> plugins = findPlugins(tree, {}, refuser);
  if (!plugins.empty()) {
    return plugins;
  }
  const std::vector<FoundSkill> skills =
      discoverPluginSkills(tree, {}, {.rootName = folder.fileName()}).skills;
  if (skills.size() != 1 || !skills.front().path.empty()) {
    throw Error(ExitCode::Refused, fmt::format("{} holds no plugin", session.environment.display(folder)),
                "add .claude-plugin/plugin.json with a name and a version; `skills init --plugin` makes one");
  }
  return {Plugin{.manifest = {.name = skills.front().folder.text()}}};
}

/// Nothing of the team's is believed but its files.
Submission releaseIn(const CheckedSubmission& checked, UserSession& session, const Arguments& arguments) {
  const Amendment& request = checked.statement.request;
  const auto tree = unpackArchive(Blob(checked.archive), session.spool, request.name);
  Submission submission =
      prepareSubmission(*tree, readPlugin(*tree, {}).value_or(Plugin()), session.terminal);
  if (submission.listing.name != request.name || submission.release.version != request.versions) {
    throw Error(
        ExitCode::Refused,
        printableLine(fmt::format("the submission of {} {} holds {} {}", request.name, request.versions,
                                  submission.listing.name, submission.release.version)),
        "make it again with `skills registry submit`");
  }
  auditSubmission(submission, barOf(arguments), session);
  submission.release.publisher = checked.signer;
  return submission;
}

ExitCode runPublish(UserSession& session, const Arguments& arguments) {
  const Environment& environment = session.environment;
  const PublisherOptions options = publisherOptions(session, arguments);
  const auto owners =
      arguments.has("owners")
          ? std::optional(decodeText(readFile(localPathOf(arguments, "owners", environment))).utf8)
          : std::nullopt;
  if (owners && arguments.has("version")) {
    throw Error(ExitCode::Usage, "a submission's version is signed, so --version cannot change it",
                "leave it out");
  }
  Publisher publisher(options, session.terminal);
  std::vector<PublishedRow> rows;
  std::map<std::string, std::string> receipts;
  const auto add = [&](const Submission& submission) {
    if (!arguments.has("force")) {
      requireSameRoute(publisher.plugin(submission.listing.name), submission.release);
    }
    rows.push_back({submission.listing.name, submission.release, publisher.add(submission)});
  };
  for (const std::string& given : arguments.values("PLUGIN")) {
    const Path path = environment.resolve(given);
    if (!owners) {
      requireNoRegistryIn(path, options, environment);
      std::ranges::for_each(submissionsIn(path, session, arguments), add);
      continue;
    }
    const CheckedSubmission checked =
        checkSubmission(path, identifyRegistry(options.folder).fingerprint, *owners, environment);
    const Amendment& request = checked.statement.request;
    if (request.action == "publish") {
      add(releaseIn(checked, session, arguments));
    } else if (statusOf(options.folder / checked.receiptPath).exists()) {
      rows.push_back({.name = request.name, .lines = {environment.display(path) + " was applied before"}});
    } else {
      rows.push_back({.name = request.name, .isNew = true, .lines = applyAmendment(request, publisher)});
    }
    if (rows.back().isNew) {
      receipts[checked.receiptPath] = checked.receipt;
    }
  }
  publisher.commit();
  for (const auto& [path, receipt] : session.dryRun ? decltype(receipts)() : receipts) {
    replaceFile(options.folder / path, receipt, Durability::Synced);
  }
  presentPublished(session.terminal, rows, session.dryRun);
  return ExitCode::Success;
}

}  // namespace

std::vector<Submission> submissionsIn(const Path& folder, UserSession& session, const Arguments& arguments) {
  if (statusOfTarget(folder).kind != FileKind::Folder) {
    throw Error(ExitCode::Refused, fmt::format("{} is not a folder", session.environment.display(folder)),
                "name the folder of a plugin, which holds .claude-plugin/plugin.json; a team's submission "
                "needs --owners");
  }
  const auto tree = withoutIgnoredFiles(openFolderTree(folder, session.spool), folder, session.environment,
                                        session.terminal);
  std::vector<Submission> submissions;
  for (Plugin& plugin : pluginsIn(*tree, folder, session)) {
    plugin.manifest.version = arguments.value("version").value_or(plugin.manifest.version);
    auditSubmission(submissions.emplace_back(prepareSubmission(*tree, plugin, session.terminal)),
                    barOf(arguments), session);
  }
  return submissions;
}

Command registryPublishCommand() {
  return {
      .name = "publish",
      .summary = "Release plugins from their folders, or as teams submitted them",
      .description =
          "Audits each plugin, packs it and signs it, under the name and version in its plugin.json. "
          "Either all the plugins are published or none. A published version "
          "never changes, and publishing the same files again does nothing.",
      .positionals = {registryFolder(),
                      {.name = "PLUGIN",
                       .count = PositionalSpec::Count::AtLeastOne,
                       .help =
                           "A plugin, a folder of plugins, or a single skill; with --owners, a submission",
                       .completion = Completion::Path}},
      .options = {keysOption(),
                  valueOption("version", "VERSION", "Publish as this version, whatever plugin.json says"),
                  valueOption("owners", "FILE",
                              "Which key may submit which names, in OpenSSH's allowed-signers format",
                              Completion::Path),
                  takeOverOption(), strictAuditOption(), dryRunOption(), jsonOption()},
      .examples = {{"skills registry publish site plugins/* --keys ~/acme-keys",
                    "Release every plugin whose version is new"},
                   {"skills registry publish site inbox/* --owners OWNERS --keys ~/acme-keys",
                    "Release what teams have submitted"}},
      .run = runPublish};
}

}  // namespace skills
