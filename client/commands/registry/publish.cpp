#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/commands/registry/unignored_files.hpp"
#include "client/present/registry.hpp"

namespace skills {
namespace {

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

void publishFolder(const Path& folder, Publisher& publisher, UserSession& session, const Arguments& arguments,
                   std::vector<PublishedRow>& rows) {
  const auto tree = withoutIgnoredFiles(openFolderTree(folder, session.spool), folder, session.environment,
                                        session.terminal);
  for (Plugin& plugin : pluginsIn(*tree, folder, session)) {
    plugin.manifest.version = arguments.value("version").value_or(plugin.manifest.version);
    Submission submission = prepareSubmission(*tree, plugin, session.terminal);
    auditSubmission(submission, arguments.has("strict") ? AuditBar::AnyError : AuditBar::LostParts, session);
    const bool isNew = publisher.add(submission);
    rows.push_back({submission.listing.name, std::move(submission.release), isNew});
  }
}

ExitCode runPublish(UserSession& session, const Arguments& arguments) {
  const PublisherOptions options = publisherOptions(session, arguments);
  Publisher publisher(options, session.terminal);
  std::vector<PublishedRow> rows;
  for (const std::string& given : arguments.values("PLUGIN_DIR")) {
    const Path folder = session.environment.resolve(given);
    if (statusOfTarget(folder).kind != FileKind::Folder) {
      throw Error(ExitCode::Refused, fmt::format("{} is not a folder", session.environment.display(folder)),
                  "name the folder of a plugin, which holds .claude-plugin/plugin.json");
    }
    requireNoRegistryIn(folder, options, session.environment);
    publishFolder(folder, publisher, session, arguments, rows);
  }
  publisher.commit();
  presentPublished(session.terminal, rows, session.dryRun);
  return ExitCode::Success;
}

}  // namespace

Command registryPublishCommand() {
  return {.name = "publish",
          .summary = "Release plugins from their folders",
          .description =
              "Audits each plugin, packs it and signs it, under the name and version in its plugin.json. "
              "Either all the plugins are published or none. A published version "
              "never changes, and publishing the same files again does nothing.",
          .positionals = {registryFolder(),
                          {.name = "PLUGIN_DIR",
                           .count = PositionalSpec::Count::AtLeastOne,
                           .help = "A plugin, a folder of plugins, or a single skill",
                           .completion = Completion::Folder}},
          .options = {keysOption(),
                      valueOption("version", "VERSION", "Publish as this version, whatever plugin.json says"),
                      strictAuditOption(), dryRunOption(), jsonOption()},
          .examples = {{"skills registry publish site plugins/* --keys ~/acme-keys",
                        "Release every plugin whose version is new"}},
          .run = runPublish};
}

}  // namespace skills
