#pragma once

#include "index/site/layout.hpp"

namespace skills {

/// What a release can reach, and what in it is risky. It scans anew, since a release that an earlier version
/// published has findings for its skills alone.
PluginReview reviewRelease(const PublishedVersion& version, SourceTree& tree);

}  // namespace skills
