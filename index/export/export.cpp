#include "index/export/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "index/export/export_folder.hpp"
#include "index/export/marketplace_tree.hpp"
#include "index/export/skill_index.hpp"
#include "index/local_registry.hpp"
#include "index/site/site_folder.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"

namespace skills {
namespace {

/// The export has one version of each plugin, so it cannot meet every range as the registry can.
void warnOfUnmetDependencies(const PluginDocument& plugin, const std::string& registry,
                             const ExportSummary& summary, Reporter& reporter) {
  for (const Dependency& dependency : plugin.latest()->dependencies) {
    if (!dependency.marketplace.empty() && dependency.marketplace != registry) {
      continue;
    }
    const ExportedPlugin* found = findNamed(summary.plugins, dependency.name);
    const auto version = found == nullptr || found->isEmptied ? std::nullopt : Version::parse(found->version);
    if (!version) {
      reporter.warn(fmt::format("{} needs {}, which the export lacks", plugin.listing.name, dependency.name));
    } else if (!dependency.range.empty() && !VersionRange::require(dependency.range).matches(*version)) {
      reporter.warn(fmt::format("{} needs {} {}, but the export has only {}", plugin.listing.name,
                                dependency.name, dependency.range, version->text()));
    }
  }
}

std::shared_ptr<SourceTree> openForExport(const Path& registry, const std::string& name,
                                          const PublishedVersion& release, Spool& spool) {
  try {
    return openPublishedArchive(registry, release.archive, spool);
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("cannot export {} {}: {}", name, release.version, error.what()),
                "restore its archive from a backup, or yank that version; nothing was written");
  }
}

}  // namespace

ExportSummary exportRegistry(const ExportOptions& options, Reporter& reporter) {
  const std::string registry = identifyRegistry(options.registry).name;
  requireOutsideRegistryFiles(options.output, options.registry, "export");
  ExportFolder folder(options.output, registry);
  std::vector<PluginDocument> plugins;
  forEachPublishedPlugin(options.registry, options.now,
                         [&](const PluginDocument& plugin) { plugins.push_back(plugin); });
  std::ranges::sort(plugins, {}, [](const PluginDocument& plugin) { return plugin.listing.name; });

  Spool spool(options.scratchFolder);
  ExportSummary summary;
  MarketplaceTree marketplace(registry, summary);
  SkillIndex index(plugins, options.url, spool, summary);
  std::size_t done = 0;
  for (const PluginDocument& plugin : plugins) {
    if (const PublishedVersion* release = plugin.latest()) {
      const auto tree = openForExport(options.registry, plugin.listing.name, *release, spool);
      marketplace.add(plugin, *release, *tree);
      index.add(plugin.listing.name, *release, *tree);
    } else {
      marketplace.addWithdrawn(plugin);
    }
    reporter.progress("Exporting", ++done, plugins.size());
  }
  for (const PluginDocument& plugin : plugins) {
    if (plugin.latest() != nullptr) {
      warnOfUnmetDependencies(plugin, registry, summary, reporter);
    }
  }
  FileTree files = marketplace.finish();
  files.merge(index.finish());
  folder.replaceWith(files, options.dryRun, summary, reporter);
  return summary;
}

}  // namespace skills
