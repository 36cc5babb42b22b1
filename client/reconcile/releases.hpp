#pragma once

#include <string>
#include <vector>

#include "client/sources/source.hpp"
#include "client/workspace/session.hpp"

namespace skills {

/// Which releases of a source come into question. `installed` may be null.

/// Newest first, but a pre-release that no range names and that is not installed comes after all others.
/// Tagged releases count where no other is in the range.
std::vector<const Release*> releasesByPreference(Session& session, const Source& source,
                                                 const LockedPlugin* installed);

/// Why `release` should not be chosen, such as "is yanked", or "". What is installed may stay unless revoked.
std::string objectionTo(Session& session, const Release& release, const LockedPlugin* installed);

/// The first of those within the source's range and with no objection, other plugins' needs aside. May be
/// null.
const Release* newestAllowed(Session& session, const Source& source, const LockedPlugin* installed = nullptr);

/// That release or, if all would be refused, the newest in the range. May be null.
const Release* releaseToShow(Session& session, const Source& source);

/// Whether the plugin was read from exactly this release. Never so for a folder.
bool isInstalledFrom(const LockedPlugin* installed, const Release& release);

/// The plugin's source, with the range or ref that the project's manifest now asks for.
Source wantedSource(Session& session, const LockedPlugin& plugin);

}  // namespace skills
