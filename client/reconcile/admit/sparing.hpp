#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "client/reconcile/target.hpp"

namespace skills {

/// For each of `paths` that has any: the files that git tracks at or below it. Git is asked only about
/// `tops`, which are entries of `root`.
std::map<Path, std::vector<Path>> trackedAt(const std::set<Path>& paths, const std::set<std::string>& tops,
                                            const Path& root, const Environment& environment);

/// For a request that may change no file that git tracks. A settings file or a removal is passed over with a
/// warning. Any other such change fails its plugin, and so does one that sets aside the user's work
/// unattended.
void spareTrackedFiles(Workspace& workspace, const Request& request, Plan& plan, Target& target);

}  // namespace skills
