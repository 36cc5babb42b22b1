#pragma once

#include <string>
#include <vector>

#include "index/catalog/entry.hpp"
#include "index/site/layout.hpp"

/// The pages that lead to plugins. `plugins` are in order of name, and one without a version is withdrawn.
namespace skills {

/// The data that the home page searches. It is a script, so that it also loads from a folder on disk.
std::string catalogScript(const std::vector<CatalogEntry>& plugins);
/// `catalogDigest` keeps a browser from using an older copy of that script.
SitePage homePage(const SiteContext& site, const std::vector<CatalogEntry>& plugins,
                  const Digest& catalogDigest);
/// Plain links to every plugin, for crawlers and for browsers without scripts.
SitePage alphabeticalPage(const SiteContext& site, const std::vector<CatalogEntry>& plugins);

}  // namespace skills
