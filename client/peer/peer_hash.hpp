#pragma once

#include <string>
#include <string_view>

#include "support/files/source_tree.hpp"

namespace skills {

/// The `computedHash` that `npx skills` gives a folder of a source. It passes over the bytes a second time,
/// so ask only where `keepsPeerLock`.
std::string peerHashOf(SourceTree& tree, const RelativePath& folder);

/// Sorts, bytewise, as JavaScript's `localeCompare` sorts `path` in the root locale.
std::string peerCollationKey(std::string_view path);

}  // namespace skills
