#include "client/agents/host_plugins.hpp"

#include <fmt/format.h>

#include "client/agents/destinations.hpp"
#include "client/model/step.hpp"
#include "registry-schema/plugins/plugin_files.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Json readHostRecords(std::string_view name, const Environment& environment) {
  return readSettingsFile({.file = hostPluginsFolder(environment) / name});
}

std::string sourceTextOf(const Json& source) {
  const std::string kind = stringAt(source, {"source"});
  const std::string ref = stringAt(source, {"ref"});

  if (kind == "github" || kind == "git") {
    return stringAt(source, {kind == "git" ? "url" : "repo"}) + (ref.empty() ? "" : "#" + ref);
  }
  return stringAt(source, {kind == "url" ? "url" : "path"});
}

class HostPluginFinder {
 public:
  HostPluginFinder(const AgentSettings& settings, const Environment& environment,
                   std::vector<std::string>& notes)
      : settings_(settings), environment_(environment), notes_(notes) {}

  std::vector<HostPlugin> plugins;

  void addInstalled(const Scope& project) {
    noteFailure("The list of what /plugin installed", [&] {
      const std::vector<HostMarketplace> marketplaces = hostMarketplaces(environment_);
      for (const HostInstall& install : hostInstalls(environment_)) {
        const std::string id = printableLine(install.id());
        const bool isHere = install.project.empty() || realPath(install.project) == project.root;
        if (isHere && !contains(mapped(plugins, &HostPlugin::id), id)) {
          noteFailure(id, [&] { addInstall(id, install, findNamed(marketplaces, install.marketplace)); });
        }
      }
    });
  }

  void addFolder(const Path& folder, bool global) {
    noteFailure(environment_.display(folder), [&] {
      const auto tree = openFolderTree(folder, spool_);
      const Plugin plugin = readPlugin(*tree, {}).value_or(Plugin());
      const std::string id = printableLine(plugin.manifest.name + "@skills-dir");
      const Json& chosen = settings_.valueAt({"enabledPlugins", id});
      const bool startsOn =
          memberAt(readSettingsFile({.file = folder / claudeManifestPath}), {"defaultEnabled"}) != false;
      add({id, folder, global, plugin, {}, chosen.is_null() ? startsOn : chosen != false}, *tree);
    });
  }

 private:
  template <typename Step>
  void noteFailure(const std::string& subject, Step step) {
    try {
      step();
    } catch (const Error& error) {
      notes_.push_back(printableLine(fmt::format("{} is not counted: {}.", subject, error.what())));
    }
  }

  /// The marketplace's entry may be all the manifest that it has.
  void addInstall(const std::string& id, const HostInstall& install, const HostMarketplace* marketplace) {
    const bool hasCopy = marketplace != nullptr && statusOfTarget(marketplace->copy).kind == FileKind::Folder;
    const auto manifest =
        hasCopy ? readMarketplace(*openFolderTree(marketplace->copy, spool_), {}) : std::nullopt;
    const MarketplaceEntry bare{.manifest = {.name = install.name}};
    const MarketplaceEntry* entry =
        manifest
            ? findIf(manifest->entries, [&](const auto& each) { return each.manifest.name == install.name; })
            : nullptr;
    const auto tree = openFolderTree(install.folder, spool_);
    const Json& chosen = settings_.valueAt({"enabledPlugins", id});
    add({id,
         install.folder,
         install.project.empty(),
         pluginOfEntry(*tree, {}, entry != nullptr ? *entry : bare),
         {},
         !chosen.is_null() && chosen != false},
        *tree);
  }

  void add(HostPlugin plugin, SourceTree& tree) {
    Reporter quiet;
    plugin.parts = readPartTexts(tree, readPluginComponents(tree, plugin.contents, quiet));
    const auto* winner = findIf(plugins, [&](const HostPlugin& other) {
      return other.contents.manifest.name == plugin.contents.manifest.name;
    });
    if (winner != nullptr && plugin.isInSkillsFolder()) {
      plugin.blockedBy =
          winner->isInSkillsFolder() ? printableLine(environment_.display(winner->folder)) : winner->id;
    }
    plugins.push_back(std::move(plugin));
  }

  const AgentSettings& settings_;
  const Environment& environment_;
  std::vector<std::string>& notes_;
  Spool spool_{environment_.cacheFolder()};
};

}  // namespace

Path hostPluginsFolder(const Environment& environment) {
  return environment.absolutePath("CLAUDE_CODE_PLUGIN_CACHE_DIR")
      .value_or(requireDestination("claude-code", globalScope(environment), environment).parent() /
                "plugins");
}

std::vector<HostMarketplace> hostMarketplaces(const Environment& environment) {
  const Json records = readHostRecords("known_marketplaces.json", environment);
  std::vector<HostMarketplace> marketplaces;
  for (const auto& [name, entry] : records.items()) {
    marketplaces.push_back(
        {name, sourceTextOf(memberAt(entry, {"source"})), stringAt(entry, {"installLocation"})});
  }
  return marketplaces;
}

std::vector<HostInstall> hostInstalls(const Environment& environment) {
  const Json records = readHostRecords("installed_plugins.json", environment);
  std::vector<HostInstall> installs;
  for (const auto& [id, entries] : memberAt(records, {"plugins"}).items()) {
    const std::size_t sign = std::min(id.rfind('@'), id.size());
    // The first version of the file has one entry, and no list.
    for (const Json& entry : entries.is_array() ? entries : Json::array({entries})) {
      const std::string scope = stringAt(entry, {"scope"});
      installs.push_back(
          {id.substr(0, sign), id.substr(std::min(sign + 1, id.size())), stringAt(entry, {"installPath"}),
           scope == "project" || scope == "local" ? stringAt(entry, {"projectPath"}) : "", scope == "local"});
    }
  }
  return installs;
}

std::string uninstallCommandOf(const HostInstall& install) {
  return fmt::format("claude plugin uninstall {}{}", shellQuote(printableLine(install.id())),
                     install.project.empty() ? ""
                     : install.isLocal       ? " --scope local"
                                             : " --scope project");
}

std::vector<HostPlugin> findHostPlugins(const std::vector<std::pair<Path, bool>>& skillsFolders,
                                        const Scope& project, const AgentSettings& settings,
                                        const Environment& environment, std::vector<std::string>& notes) {
  HostPluginFinder finder(settings, environment, notes);
  finder.addInstalled(project);
  const bool isTrusted = trustsProject("claude-code", project, environment);
  for (const auto& [folder, global] : skillsFolders) {
    const bool isAtStart = folder.parent().parent() == realPath(environment.workingFolder);
    std::vector<std::string> waiting;
    for (const FolderEntry& entry : listFolder(folder)) {
      if (!isReachable(folder / entry.name / claudeManifestPath)) {
        continue;
      }
      if (global || (isTrusted && isAtStart)) {
        finder.addFolder(folder / entry.name, global);
      } else {
        waiting.push_back(printableLine(entry.name));
      }
    }
    if (!waiting.empty()) {
      notes.push_back(fmt::format("The plugins in {} load only {}: {}.", environment.display(folder),
                                  isAtStart ? "once you trust this folder in Claude Code"
                                            : "when Claude Code starts in the project's root",
                                  foldedList(waiting, 5)));
    }
  }
  return std::move(finder.plugins);
}

}  // namespace skills
