#include "index/site/site.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>

#include "index/reading/folder_registry.hpp"
#include "index/site/catalog_pages.hpp"
#include "index/site/plugin_page.hpp"
#include "index/site/site_folder.hpp"
#include "registry-schema/plugins/plugin.hpp"

namespace skills {

namespace embedded {
std::string_view siteStyle();
std::string_view sitePageScript();
std::string_view siteSearchScript();
std::string_view siteIcon();
}  // namespace embedded

namespace {

std::optional<std::string> pathToRegistry(const SiteOptions& options) {
  const Path registry = realPath(options.registry);
  const Path output = realPath(options.output);
  if (!isWithin(output, registry)) {
    return std::nullopt;
  }
  return registry.relativeTo(output).string() + '/';
}

/// Someone who has the plugin must be able to find out what became of it.
CatalogEntry withdrawnEntryOf(const PluginDocument& plugin) {
  return {.name = plugin.listing.name, .description = withdrawalOf(plugin), .category = noCategory};
}

CatalogEntry searchEntryOf(const PluginDocument& plugin, const PublishedVersion& version, SourceTree& files) {
  const PluginListing& listing = plugin.listing;
  CatalogEntry entry{.name = listing.name,
                     .version = version.version,
                     .description = (plugin.deprecated ? "Deprecated. " : "") + listing.description,
                     .category = listing.category.empty() ? noCategory : listing.category,
                     .keywords = listing.keywords};
  for (const auto& skill : version.skills) {
    entry.skills.push_back({skill.name, skill.description});
  }
  Reporter quiet;
  for (const PartText& part :
       readPartTexts(files, readPluginComponents(files, readPlugin(files, {}).value_or(Plugin()), quiet))) {
    entry.parts.push_back({part.name, part.description});
  }
  return entry;
}

void writeSharedFiles(SiteFolder& folder, const SiteContext& site, std::vector<CatalogEntry> catalog) {
  std::ranges::sort(catalog, {}, &CatalogEntry::name);
  const std::string script = catalogScript(catalog);
  folder.write("assets/site.css", embedded::siteStyle());
  folder.write("assets/page.js", embedded::sitePageScript());
  folder.write("assets/search.js", embedded::siteSearchScript());
  folder.write("assets/icon.svg", embedded::siteIcon());
  folder.write("assets/catalog.js", script);
  folder.write("all.html", renderPage(site, alphabeticalPage(site, catalog)));
  folder.write("index.html", renderPage(site, homePage(site, catalog, Digest::of(script))));
}

}  // namespace

SiteSummary writeSite(const SiteOptions& options, Reporter& reporter) {
  const RegistryIdentity identity = identifyRegistry(options.registry);
  requireOutsideRegistryFiles(options.output, options.registry, "site");
  FolderRegistry registry(options.registry, options.now);
  const auto findPlugin = [&](const std::string& name) {
    return isRegistryName(name) ? registry.plugin(name) : std::nullopt;
  };
  const auto open = [&](const PublishedVersion& version) {
    OpenRelease release{std::make_shared<Spool>(options.scratchFolder)};
    release.files = openPublishedArchive(options.registry, version.archive, *release.spool);
    release.review = options.audit.review(version, *release.files);
    return release;
  };
  std::map<Digest, PluginReview> reviews;
  const auto reviewOfDependency = [&](const PublishedVersion& version) -> const PluginReview& {
    const Digest& digest = version.archive.digest;
    return reviews.contains(digest) ? reviews.at(digest) : reviews[digest] = open(version).review;
  };
  const SiteContext site{identity,      options.url,           pathToRegistry(options),
                         options.audit, options.tokenVariable, findPlugin,
                         open,          reviewOfDependency};
  // Opened once the metadata has been verified, so that a damaged registry leaves nothing behind.
  std::optional<SiteFolder> folder;
  const auto output = [&]() -> SiteFolder& {
    return folder ? *folder : folder.emplace(options.output, options.dryRun);
  };
  std::vector<CatalogEntry> catalog;
  std::size_t plugins = 0;
  forEachPublishedPlugin(options.registry, options.now, [&](const PluginDocument& plugin) {
    reporter.progress(fmt::format("Writing page {}", ++plugins), 0, 0);
    const PublishedVersion* latest = plugin.latest();
    const OpenRelease release = latest == nullptr ? OpenRelease() : open(*latest);
    catalog.push_back(latest == nullptr ? withdrawnEntryOf(plugin)
                                        : searchEntryOf(plugin, *latest, *release.files));
    for (const auto& [name, page] : pluginPages(site, plugin, latest == nullptr ? nullptr : &release)) {
      output().write("plugins/" + name, renderPage(site, page));
    }
  });
  writeSharedFiles(output(), site, std::move(catalog));
  output().removeStalePages();
  if (site.url.empty() && !site.pathToRegistry) {
    reporter.warn(
        "the pages say REGISTRY_URL where the registry's address belongs; pass --url to fill it in");
  }
  return {plugins, output().written(), output().removed()};
}

}  // namespace skills
