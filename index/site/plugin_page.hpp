#pragma once

#include <map>
#include <string>

#include "index/site/layout.hpp"

namespace skills {

/// `files` is the archive of `plugin.latest()`, and null if no version can be installed.
/// Gives its own page and those of the files that it links to, by file name.
std::map<std::string, SitePage> pluginPages(const SiteContext& site, const PluginDocument& plugin,
                                            SourceTree* files);

}  // namespace skills
