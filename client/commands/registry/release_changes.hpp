#pragma once

#include "client/present/registry.hpp"

namespace skills {

/// From `earlier`, which lies in the registry's `folder` and may be null, to `release` with these files.
ReleaseChanges compareReleases(const Path& folder, const PublishedVersion* earlier,
                               const PublishedVersion& release, const FileTree& files,
                               const std::string& name, Spool& spool);

}  // namespace skills
