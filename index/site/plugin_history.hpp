#pragma once

#include "index/site/layout.hpp"

namespace skills {

/// The section that lists every version, and what each changed. It never opens a revoked one.
/// `latest` is that of `plugin.latest()`, or null.
Html versionHistory(const SiteContext& site, const PluginDocument& plugin, const OpenRelease* latest);
/// Who published a version, where it came from and who reviewed it, as entries of a definition list.
Html provenanceOf(const PublishedVersion& version);

}  // namespace skills
