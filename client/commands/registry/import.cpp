#include <fmt/format.h>

#include <map>

#include "client/commands/command.hpp"
#include "client/commands/registry/importer.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/commands/registry/unignored_files.hpp"
#include "client/present/registry.hpp"
#include "client/sources/marketplaces/upstream.hpp"
#include "client/workspace/lock/lock.hpp"
#include "client/workspace/workspace.hpp"
#include "index/local_registry.hpp"
#include "registry-schema/plugins/marketplace_manifest.hpp"
#include "support/collections.hpp"
#include "support/http/http.hpp"
#include "support/http/url.hpp"
#include "support/text/text.hpp"
#include "support/text/typos.hpp"

namespace skills {
namespace {

/// What is wanted of one source.
struct ImportJob {
  /// As the source calls them. Empty for all.
  std::vector<std::string> wanted;
  bool takesAll = false;
  /// From a name there to another in the registry.
  std::map<std::string, std::string> names;
  /// What a refresh leaves alone, by its name there.
  std::vector<std::string> retired;
};

class ImportRun {
 public:
  ImportRun(UserSession& session, const Arguments& arguments) : session_(session), arguments_(arguments) {}

  ExitCode run() {
    const auto text = arguments_.value("SOURCE");
    const ImportJob job{arguments_.values("plugin"), !arguments_.has("plugin")};
    if (!text) {
      refresh();
    } else if (const auto fingerprint = arguments_.value("fingerprint")) {
      fromRegistry(*text, *fingerprint, job);
    } else if (Path(*text).fileName() == lockFileName) {
      fromLock(session_.environment.resolve(*text), job);
    } else {
      fromSource(*text, job);
    }
    return importer_.finish();
  }

 private:
  void refresh() {
    std::map<std::pair<std::string, std::string>, ImportJob> jobs;
    std::vector<std::string> unknown;
    std::vector<std::string> missing = arguments_.values("plugin");
    forEachPublishedPlugin(importer_.folder(), Time(), [&](const PluginDocument& document) {
      const std::string& name = document.listing.name;
      const bool isWanted = !arguments_.has("plugin") || contains(arguments_.values("plugin"), name);
      if (const auto& choice = document.imported; choice && isWanted) {
        ImportJob& job = jobs[{choice->source, choice->fingerprint}];
        (document.deprecated ? job.retired : job.wanted).push_back(choice->plugin);
        job.takesAll =
            !arguments_.has("plugin") && (job.takesAll || (choice->takesAll && !document.deprecated));
        job.names[choice->plugin] = name;
        std::erase(missing, name);
      } else if (isWanted && !document.deprecated && document.latest() != nullptr &&
                 !document.versions.front().upstream.empty()) {
        unknown.push_back(name);
      }
    });
    if (jobs.empty() || !missing.empty()) {
      throw Error(ExitCode::Refused,
                  "the registry remembers no source" + (missing.empty() ? "" : " of " + join(missing, ", ")),
                  "name one, as in `skills registry import DIR owner/repo`");
    }
    if (!unknown.empty()) {
      session_.terminal.warn("not refreshed, as no source is remembered for them: " +
                             foldedList(unknown, 10));
    }
    for (const auto& [source, job] : jobs) {
      try {
        if (!job.wanted.empty()) {
          source.second.empty() ? fromSource(source.first, job)
                                : fromRegistry(source.first, source.second, job);
        }
      } catch (const Error& error) {
        for (const std::string& name : job.wanted) {
          importer_.skip(job.names.at(name), error);
        }
      }
    }
  }

  /// A renamed plugin keeps its name in the registry, so that its users go on getting it.
  void followRenames(const Package& package, const std::string& source, ImportJob& job) {
    const auto marketplace = package.plugin ? std::nullopt : readMarketplace(*package.tree, package.base);
    if (!marketplace || marketplace->entries.empty()) {
      return;
    }
    for (const auto& rename : marketplace->renames) {
      const auto ours = importer_.publisher().plugin(
          job.names.contains(rename.first) ? job.names.at(rename.first) : registryNameOf(rename.first));
      if (ours && ours->imported && ours->imported->source == source) {
        job.names.emplace(nameAfterRenames(*marketplace, rename.first), ours->listing.name);
      }
    }
    for (std::vector<std::string>* list : {&job.wanted, &job.retired}) {
      *list = mapped(*list, [&](const std::string& name) { return nameAfterRenames(*marketplace, name); });
    }
    const auto offered =
        mapped(marketplace->entries, [](const MarketplaceEntry& entry) { return entry.manifest.name; });
    std::erase_if(job.wanted, [&](const std::string& name) {
      const bool isGone = !arguments_.has("SOURCE") && !contains(offered, name);
      if (isGone) {
        importer_.skip(job.names.at(name), {ExitCode::Refused, source + " no longer has it",
                                            "deprecate it, and it is left alone"});
      }
      return isGone;
    });
  }

  void fromSource(const std::string& text, ImportJob job) {
    Sources& sources = session_.sources();
    const Source source = parseUpstream(text, session_.environment);
    sources.expect({.extent = job.takesAll ? Demand::Extent::AllFiles : Demand::Extent::SomeSkills});
    Package package = sources.open(sources.releases(source).front());
    if (package.folder) {
      package.tree =
          withoutIgnoredFiles(package.tree, *package.folder, session_.environment, session_.terminal);
    }
    followRenames(package, source.text(), job);
    if (job.wanted.empty() && !job.takesAll) {
      return;
    }
    const auto plugins = upstreamPlugins(
        sources, package, job.takesAll ? std::vector<std::string>() : job.wanted, session_.terminal);
    if (const auto name = arguments_.value("name")) {
      if (plugins.size() > 1) {
        throw Error(ExitCode::Usage,
                    fmt::format("--name is for one plugin, and there are {}", plugins.size()),
                    "choose one with --plugin");
      }
      job.names[plugins.front().name] = *name;
    }
    // Everyone reads the registry, so it holds no path of this machine and no query.
    const bool isRemembered = !source.kind->local && source.skills.empty() && !contains(source.location, '?');
    for (const UpstreamPlugin& plugin : plugins) {
      if (!contains(job.retired, plugin.name)) {
        importer_.importPlugin(plugin, job.names, publishedOriginOf(package.release.source),
                               isRemembered
                                   ? std::optional(ImportChoice{source.text(), "", plugin.name, job.takesAll})
                                   : std::nullopt);
      }
    }
  }

  void fromRegistry(const std::string& location, const std::string& fingerprint, const ImportJob& job) {
    const auto registry = openRegistry(location, fingerprint, arguments_, session_);
    const bool isRemembered = isHttpUrl(location) && displayUrl(location) == location;
    const auto copy = [&](const PluginDocument& document) {
      const std::string& name = document.listing.name;
      if (!contains(job.retired, name)) {
        importer_.copyPlugin(*registry, document,
                             fmt::format("registry {} {:.12}", layout::registryName(registry->trust().root()),
                                         registry->fingerprint().hex()),
                             isRemembered ? std::optional(ImportChoice{
                                                location, registry->fingerprint().hex(), name, job.takesAll})
                                          : std::nullopt);
      }
    };
    if (job.takesAll) {
      registry->visitTargets(layout::pluginsRole,
                             [&](const std::string& target, const tuf::FileFacts& facts) {
                               copy(registry->readDocument(target, facts));
                             });
      return;
    }
    for (const std::string& name : job.wanted) {
      if (const auto document = registry->plugin(name)) {
        copy(*document);
      } else {
        importer_.skip(name, {ExitCode::Refused, "that registry has no such plugin", "check the name"});
      }
    }
  }

  /// Exactly the pinned releases, so that the project can move to the mirror.
  void fromLock(const Path& file, const ImportJob& job) {
    const ScopeFiles files(file.parent());
    session_.useScope(files);
    const Lock lock = parseLock(readFile(file), files);
    const std::string own = identifyRegistry(importer_.folder()).fingerprint.hex();
    for (const std::string& name : job.wanted) {
      if (findNamed(lock.plugins, name) == nullptr) {
        throw Error(ExitCode::Refused, fmt::format("the lock has no plugin `{}`", name),
                    didYouMean(name, mapped(lock.plugins, &LockedPlugin::name)) + "`skills list` shows them");
      }
    }
    Sources& sources = session_.sources();
    for (const LockedPlugin& locked : lock.plugins) {
      const KnownMarketplace* known =
          locked.source.kind->hasVersions ? sources.marketplaceOf(locked.source) : nullptr;
      if ((!job.takesAll && !contains(job.wanted, locked.name)) ||
          (known != nullptr &&
           (known->spec.fingerprint == own || known->origin == KnownMarketplace::Origin::Starter))) {
        continue;
      }
      std::vector<UpstreamPlugin> plugins;
      try {
        Package package = sources.narrow(sources.restore(locked.source, locked.pin), locked.nameInSource);
        if (package.folder) {
          package.tree =
              withoutIgnoredFiles(package.tree, *package.folder, session_.environment, session_.terminal);
        }
        plugins = upstreamPlugins(sources, package, {}, session_.terminal);
      } catch (const Error& error) {
        importer_.skip(locked.name, error);
      }
      if (locked.patch) {
        session_.terminal.warn(locked.id + " is imported without its patch");
      }
      for (const UpstreamPlugin& plugin : plugins) {
        importer_.importPlugin(
            plugin, {},
            publishedOriginOf(known == nullptr ? locked.source : parseStoredSource(known->spec.source, "/")),
            std::nullopt);
      }
    }
  }

  UserSession& session_;
  const Arguments& arguments_;
  Importer importer_{session_, arguments_};
};

ExitCode runImport(UserSession& session, const Arguments& arguments) {
  const auto source = arguments.value("SOURCE");
  if (arguments.has("name") &&
      (!source || arguments.has("fingerprint") || Path(*source).fileName() == lockFileName)) {
    throw Error(ExitCode::Usage, "--name is for a plugin of a repository or a folder",
                "name that source, or leave out --name");
  }
  if (arguments.has("fingerprint") && !source) {
    throw Error(ExitCode::Usage, "--fingerprint is about a registry to import from",
                "name its URL or its folder");
  }
  return ImportRun(session, arguments).run();
}

}  // namespace

Command registryImportCommand() {
  return {
      .name = "import",
      .summary = "Mirror a marketplace, a repository, another registry or a project's lock",
      .description =
          "Each entry of a marketplace becomes a plugin, and a repository of plain skills becomes one. A "
          "later run publishes only what changed, and first shows its new access, findings and text. Where "
          "upstream states no version, or did not raise it, the "
          "next patch number is used.\n\nA plugin that cannot be fetched or fails the audit is skipped with "
          "a warning. That fails the command with `--strict` or `--plugin`, if it happens to all, or if a "
          "refresh cannot follow a mirrored plugin.",
      .positionals =
          {registryFolder(),
           {.name = "SOURCE",
            .count = PositionalSpec::Count::Optional,
            .help = "owner/repo, a URL, a folder or a skills.lock; none refreshes all that were imported",
            .completion = Completion::Path}},
      .options = {keysOption(), listOption("plugin", "PLUGIN", "Import only these"),
                  valueOption("name", "NAME", "Publish the one plugin under this name"),
                  valueOption("fingerprint", "SHA256", "SOURCE is the registry with this fingerprint"),
                  tokenOption(),
                  flagOption("no-new-access", "Hold back each plugin that would reach more than it does"),
                  takeOverOption(), strictAuditOption(), yesOption(), dryRunOption(),
                  flagOption("verbose", "Also show the text of a first import"), offlineOption(),
                  jsonOption()},
      .examples = {{"skills registry import site wshobson/agents --keys ~/acme-keys", "Mirror a marketplace"},
                   {"skills registry import site --no-new-access --keys ~/acme-keys",
                    "Bring all mirrors up to date"}},
      .run = runImport};
}

}  // namespace skills
