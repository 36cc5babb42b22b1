#pragma once

#include "client/model/selection.hpp"
#include "client/workspace/session.hpp"

namespace skills {

/// These point `selection` at where its source has `installed` now, and return whether that is elsewhere.

/// For a plugin of a marketplace, by that marketplace's renames.
bool followRename(Session& session, Selection& selection);
/// For a plugin or a folder in a repository: by its renames, or by the names of the installed skills.
bool followMove(Session& session, const LockedPlugin& installed, Selection& selection);

}  // namespace skills
