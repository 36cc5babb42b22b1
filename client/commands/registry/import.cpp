#include <fmt/format.h>

#include <algorithm>

#include "client/commands/command.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/commands/registry/unignored_files.hpp"
#include "client/present/registry.hpp"
#include "client/sources/marketplaces/upstream.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

std::string registryNameOf(const std::string& name) {
  const auto slug = SkillName::slug(name);
  return isRegistryName(name) || !slug ? name : slug->text();
}

class Importer {
 public:
  Importer(UserSession& session, const Arguments& arguments, std::string origin)
      : session_(session),
        arguments_(arguments),
        origin_(std::move(origin)),
        options_(publisherOptions(session, arguments)),
        publisher_(options_, session.terminal) {}

  ImportedRow import(const UpstreamPlugin& upstream) {
    ImportedRow row{.name = arguments_.value("name").value_or(registryNameOf(upstream.name))};
    std::optional<Submission> submission;
    try {
      submission = prepare(upstream.open(), row);
    } catch (const Error& error) {
      row.failure = error;
    }
    // Trouble with the registry itself ends the import.
    row.isNew = submission && publisher_.add(*submission);
    return row;
  }

  void commit() { publisher_.commit(); }

 private:
  /// Empty if upstream has not changed.
  std::optional<Submission> prepare(const Package& package, ImportedRow& row) {
    Plugin plugin = package.plugin.value();
    if (package.folder) {
      for (const auto& part :
           plugin.onlyListedSkills ? plugin.manifest.skills : std::vector{RelativePath()}) {
        requireNoRegistryIn(*package.folder / (plugin.root / part).text(), options_, session_.environment);
      }
    }
    plugin.manifest.name = row.name;
    const std::string digest = upstreamDigestOf(*package.tree, plugin);
    const auto published = publisher_.plugin(row.name).value_or(PluginDocument()).versions;
    // What the owner has revoked does not come back under a new number.
    if (const auto* same = findIf(published, [&](const PublishedVersion& version) {
          return version.upstreamDigest == digest && (&version == &published.front() || version.revoked);
        })) {
      row.version = same->version;
      return std::nullopt;
    }
    requireSameOrigin(row.name, published);

    row.version = plugin.manifest.version = nextImportedVersion(plugin.manifest.version, published);
    Submission submission = prepareSubmission(*package.tree, plugin, session_.terminal);
    const std::string& commit = package.release.pin.commit;
    submission.release.upstream = commit.empty() ? origin_ : origin_ + "#" + commit;
    submission.release.upstreamDigest = digest;
    auditSubmission(submission, arguments_.has("strict") ? AuditBar::AnyError : AuditBar::Refusal, session_);
    return submission;
  }

  void requireSameOrigin(const std::string& name, const std::vector<PublishedVersion>& published) const {
    if (published.empty() || arguments_.has("force")) {
      return;
    }
    const std::string origin = published.front().upstream.substr(0, published.front().upstream.find('#'));
    if (origin != origin_) {
      throw Error(
          ExitCode::Refused,
          fmt::format("the registry's {} {}", name,
                      origin.empty() ? "was not imported" : "came from " + origin),
          "import this one under another name with --plugin and --name, or let it take over with --force");
    }
  }

  UserSession& session_;
  const Arguments& arguments_;
  std::string origin_;
  PublisherOptions options_;
  Publisher publisher_;
};

ExitCode runImport(UserSession& session, const Arguments& arguments) {
  Sources& sources = session.sources();
  const Source source = parseUpstream(arguments.required("SOURCE"), session.environment);
  const std::vector<std::string>& wanted = arguments.values("plugin");
  sources.expect({.extent = wanted.empty() ? Demand::Extent::AllFiles : Demand::Extent::SomeSkills});
  Package package = sources.open(sources.releases(source).front());
  if (package.folder) {
    package.tree = withoutIgnoredFiles(package.tree, *package.folder, session.environment, session.terminal);
  }
  Importer importer(session, arguments, publishedOriginOf(package.release.source));

  const std::vector<UpstreamPlugin> plugins = upstreamPlugins(sources, package, wanted, session.terminal);
  if (arguments.has("name") && plugins.size() > 1) {
    throw Error(ExitCode::Usage, fmt::format("--name is for one plugin, and there are {}", plugins.size()),
                "choose one with --plugin");
  }
  std::vector<ImportedRow> rows;
  for (const UpstreamPlugin& plugin : plugins) {
    rows.push_back(importer.import(plugin));
    session.terminal.progress("Importing", rows.size(), plugins.size());
  }
  importer.commit();
  presentImported(session.terminal, rows, session.dryRun);

  const auto hasFailed = [](const ImportedRow& row) { return row.failure.has_value(); };
  const ImportedRow* failed = findIf(rows, hasFailed);
  const bool matters = arguments.has("strict") || !wanted.empty() || std::ranges::all_of(rows, hasFailed);
  return failed != nullptr && failed->failure && matters ? failed->failure->code() : ExitCode::Success;
}

}  // namespace

Command registryImportCommand() {
  return {
      .name = "import",
      .summary = "Release the plugins of a git marketplace or a skill repository",
      .description =
          "Each entry of a marketplace becomes a plugin, and a repository of plain skills becomes one. A "
          "later run publishes only what changed. Where upstream states no version, or did not raise it, the "
          "next patch number is used.\n\nA plugin that cannot be fetched or fails the audit is skipped with "
          "a warning. That fails the command only with `--strict` or `--plugin`, or if it happens to all.",
      .positionals = {registryFolder(),
                      {.name = "SOURCE",
                       .help = "owner/repo, a URL or a folder",
                       .completion = Completion::Path}},
      .options = {keysOption(), listOption("plugin", "PLUGIN", "Import only these"),
                  valueOption("name", "NAME", "Publish the one plugin under this name"),
                  flagOption("f,force", "Go on where a name's releases came from elsewhere"),
                  strictAuditOption(), dryRunOption(), offlineOption(), jsonOption()},
      .examples = {{"skills registry import site wshobson/agents --keys ~/acme-keys",
                    "Mirror a marketplace, or bring its mirror up to date"}},
      .run = runImport};
}

}  // namespace skills
