#pragma once

#include <vector>

#include "cache/git_tree.hpp"
#include "client/sources/sources.hpp"

namespace skills {

/// The files below `base` that a command with this demand will probably read, judged by their paths alone.
/// Fetching them together saves a request for each step of discovery.
std::vector<RelativePath> likelyFiles(const GitTree& tree, const RelativePath& base, const Demand& demand);

}  // namespace skills
