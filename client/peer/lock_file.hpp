#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/agents/scopes.hpp"
#include "support/json/json_fwd.hpp"

namespace skills {

/// Where `npx skills` keeps the lock of `scope`. It keeps none for a `--dir` folder.
std::optional<fs::path> peerLockPath(const Scope& scope, const Environment& environment);
/// The lock, with an object under "skills"; null if there is no file. Throws for one that is damaged or of
/// another version.
Json readPeerLock(const Scope& scope, const Environment& environment);
/// The folder that the peer installs the entry `key` as.
std::string peerFolderOf(std::string_view key);

}  // namespace skills
