#include <fmt/format.h>

#include <algorithm>

#include "client/commands/publishing.hpp"
#include "client/operations/session.hpp"
#include "registry-schema/discovery.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

struct PublishedRow {
  std::string name;
  PublishedVersion release;
  bool isNew = false;
};

void requirePublishable(const fs::path& folder, const PublisherOptions& options,
                        const Environment& environment) {
  if (statusOfTarget(folder).kind != FileKind::Folder) {
    throw Error(ExitCode::Refused, fmt::format("{} is not a folder", environment.display(folder)),
                "name the folder of a plugin, which holds .claude-plugin/plugin.json");
  }
  for (const auto& [inner, what] : {std::pair{options.keys, "keys"}, {options.folder, "registry"}}) {
    if (isWithin(realPath(inner), realPath(folder))) {
      throw Error(
          ExitCode::Refused,
          fmt::format("{} holds the {}, which would be published with it", environment.display(folder), what),
          fmt::format("move {} out of the plugin", environment.display(inner)));
    }
  }
}

/// A folder is a plugin, a collection of them, or one skill that becomes a plugin of its name.
std::vector<Plugin> pluginsIn(SourceTree& tree, const fs::path& folder, Session& session) {
  if (auto plugin = readPlugin(tree, {})) {
    return {std::move(*plugin)};
  }
  std::vector<Plugin> plugins = findPlugins(tree, {}, session.terminal);
  if (!plugins.empty()) {
    return plugins;
  }
  const std::vector<FoundSkill> skills =
      discoverPluginSkills(tree, {}, {.rootName = folder.filename()}).skills;
  if (skills.size() != 1 || !skills.front().path.empty()) {
    throw Error(ExitCode::Refused, fmt::format("{} holds no plugin", session.environment.display(folder)),
                "add .claude-plugin/plugin.json with a name and a version; `skills init --plugin` makes one");
  }
  return {Plugin{.manifest = {.name = skills.front().folder.text()}}};
}

void publishFolder(const fs::path& folder, Publisher& publisher, Session& session, const Arguments& arguments,
                   std::vector<PublishedRow>& rows) {
  const auto tree = openFolderTree(folder, session.spool);
  for (Plugin& plugin : pluginsIn(*tree, folder, session)) {
    plugin.manifest.version = arguments.value("version").value_or(plugin.manifest.version);
    Submission submission = prepareSubmission(*tree, plugin, session.terminal);
    if (submission.release.skills.empty()) {
      session.terminal.warn(fmt::format("{} holds no skill", plugin.manifest.name));
    }
    auditSubmission(submission, arguments.has("strict"), session);
    const bool isNew = publisher.add(submission);
    rows.push_back({submission.listing.name, std::move(submission.release), isNew});
  }
}

std::size_t countFindings(const PublishedVersion& release, std::string_view level) {
  return std::ranges::count(release.findings, level, &PublishedFinding::level);
}

void printPublished(const std::vector<PublishedRow>& rows, Session& session) {
  Json list = Json::array();
  for (const auto& [name, release, isNew] : rows) {
    const std::size_t errors = countFindings(release, "error");
    const std::size_t warnings = countFindings(release, "warning");
    std::string detail = countOf(release.skills.size(), "skill");
    if (errors + warnings > 0) {
      detail +=
          fmt::format("; the audit found {} and {}", countOf(errors, "error"), countOf(warnings, "warning"));
    }
    const char* verb = session.dryRun ? "Would publish" : "Published";
    session.terminal.print(
        isNew ? styled(Style::Good, verb) + fmt::format(" {} {} ({})", name, release.version, detail)
              : StyledText(fmt::format("{} {} is already published", name, release.version)));
    list.push_back({{"name", name},
                    {"version", release.version},
                    {"status", isNew ? "published" : "unchanged"},
                    {"skills", release.skills.size()},
                    {"errors", errors},
                    {"warnings", warnings}});
  }
  if (session.json) {
    session.terminal.json(list);
  }
}

ExitCode runPublish(Session& session, const Arguments& arguments) {
  const PublisherOptions options = publisherOptions(session, arguments);
  Publisher publisher(options, session.terminal);
  std::vector<PublishedRow> rows;
  for (const std::string& given : arguments.values("PLUGIN_DIR")) {
    const fs::path folder = session.environment.resolve(given);
    requirePublishable(folder, options, session.environment);
    publishFolder(folder, publisher, session, arguments, rows);
  }
  publisher.commit();
  printPublished(rows, session);
  return ExitCode::Success;
}

}  // namespace

Command registryPublishCommand() {
  return {.spec = {.name = "publish",
                   .summary = "Release plugins from their folders",
                   .description =
                       "Audits each plugin, packs it and signs it, under the name and version in its "
                       "plugin.json. Either all the plugins are published or none. A published version "
                       "never changes, and publishing the same files again does nothing.",
                   .positionals = {registryFolder(),
                                   {.name = "PLUGIN_DIR",
                                    .count = PositionalSpec::Count::AtLeastOne,
                                    .help = "A plugin, a folder of plugins, or a single skill",
                                    .completion = Completion::Folder}},
                   .options = {keysOption(),
                               valueOption("version", "VERSION",
                                           "Publish as this version, whatever plugin.json says"),
                               strictAuditOption(), dryRunOption(), jsonOption()},
                   .examples = {{"skills registry publish site plugins/* --keys ~/acme-keys",
                                 "Release every plugin whose version is new"}}},
          .run = runPublish};
}

}  // namespace skills
