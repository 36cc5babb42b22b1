#include "index/site/site.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "index/site/catalog_pages.hpp"
#include "index/site/plugin_page.hpp"
#include "index/site/site_folder.hpp"
#include "registry-schema/plugins/plugin.hpp"
#include "support/error.hpp"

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
  for (const char* part : {"metadata", "targets", "archives"}) {
    if (isWithin(output, registry / part)) {
      throw Error(ExitCode::Refused, fmt::format("the site cannot go in the registry's own {} folder", part),
                  "give --out the registry's folder itself, or a new folder");
    }
  }
  return registry.relativeTo(output).string() + '/';
}

CatalogEntry searchEntryOf(const PluginListing& listing, const PublishedVersion& version, SourceTree& files) {
  CatalogEntry entry{.name = listing.name,
                     .version = version.version,
                     .description = listing.description,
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
  std::set<std::string> names;
  const auto hasPageOf = [&](const std::string& name) {
    if (names.empty()) {
      forEachPublishedPlugin(options.registry, options.now,
                             [&](const PluginDocument& plugin) { names.insert(plugin.listing.name); });
    }
    return names.contains(name);
  };
  const SiteContext site{identifyRegistry(options.registry), options.url, pathToRegistry(options),
                         options.audit, hasPageOf};
  // Opened once the metadata has been verified, so that a damaged registry leaves nothing behind.
  std::optional<SiteFolder> folder;
  const auto output = [&]() -> SiteFolder& {
    return folder ? *folder : folder.emplace(options.output, options.dryRun);
  };
  std::vector<CatalogEntry> catalog;
  std::size_t plugins = 0;
  forEachPublishedPlugin(options.registry, options.now, [&](const PluginDocument& plugin) {
    reporter.progress(fmt::format("Writing page {}", ++plugins), 0, 0);
    Spool spool(options.scratchFolder);
    std::shared_ptr<SourceTree> files;
    if (const PublishedVersion* latest = plugin.latest()) {
      files = openPublishedArchive(options.registry, latest->archive, spool);
      catalog.push_back(searchEntryOf(plugin.listing, *latest, *files));
    }
    for (const auto& [name, page] : pluginPages(site, plugin, files.get())) {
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
