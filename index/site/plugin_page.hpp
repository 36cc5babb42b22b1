#pragma once

#include <map>
#include <string>

#include "index/site/layout.hpp"

namespace skills {

/// `latest` is that of `plugin.latest()`, and null if no version can be installed.
/// Gives its own page and those of its files, by file name.
std::map<std::string, SitePage> pluginPages(const SiteContext& site, const PluginDocument& plugin,
                                            const OpenRelease* latest);
/// Why a plugin has no version that can be installed, in a sentence or two.
std::string withdrawalOf(const PluginDocument& plugin);

}  // namespace skills
