/// A plugin's patch. It changes how the release reads, so all that is made from the release gets it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/installer/merge/patch.hpp"
#include "client/sources/source.hpp"
#include "client/workspace/workspace.hpp"

namespace skills {

/// The files that a patch touches, by their paths in the source.
struct PatchedFiles {
  FileTree before;
  FileTree after;
};

/// Throws `Refused` if its file has changed since it was locked.
Patch lockedPatch(Session& session, const PatchFile& file);

/// Throws `Refused` if the patch does not fit the package, or leaves its plugin.
PatchedFiles applyPatch(const Patch& patch, const Package& package, const std::string& name);

struct PatchedRelease {
  Package package;
  /// Absent if there is none, or nothing is left of it. Its text is in the session.
  std::optional<PatchFile> patch;
  std::vector<EditConflict> conflicts;
};

/// Gives a package the patch that the selection asks for, or else the installed one. If the package `isNewer`
/// than what is installed, the patch is merged into it and written anew.
PatchedRelease patchRelease(Workspace& workspace, Package package, const Selection& selection,
                            const LockedPlugin& installed, bool isNewer, const ConflictRule& rule);

/// The installed files into which the plugin's patch puts conflict markers.
std::vector<Path> filesMarkedByPatch(Workspace& workspace, const LockedPlugin& plugin);

}  // namespace skills
