#pragma once

#include "index/site/layout.hpp"

namespace skills {

/// `files` is the archive of `plugin.latest()`, and null if no version can be installed.
SitePage pluginPage(const SiteContext& site, const PluginDocument& plugin, SourceTree* files);

}  // namespace skills
