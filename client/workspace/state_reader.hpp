#pragma once

#include "client/workspace/workspace.hpp"

namespace skills {

/// Reads the lock, the records and other tools' records. Also has the workspace's installer assume what the
/// lock says, in place of older records.
State readState(Workspace& workspace, Workspace::Conflicts conflicts);

}  // namespace skills
