#pragma once

#include <map>
#include <optional>
#include <string>

#include "index/publishing/owned_registry.hpp"

namespace skills {

struct TargetChange {
  std::optional<tuf::FileFacts> facts;  ///< Empty takes the target out.
  bool mustBeNew = false;
};
using TargetChanges = std::map<std::string, TargetChange>;

/// Rewrites those bins of `role` that `changes` fall in; or all, split further, if a registry of
/// `pluginCount` needs more of them. Holds one old bin in memory at a time.
void updateBins(OwnedRegistry& registry, Publication& publication, const std::string& role,
                std::uint64_t pluginCount, const TargetChanges& changes);

/// Signs `role` and its bins anew with `keys`, where they expire before `cutoff`. Returns how many did.
std::uint64_t renewBins(OwnedRegistry& registry, Publication& publication, const std::string& role,
                        const SigningKeys& keys, const tuf::Signers& signers, Time cutoff);

/// The content of the role that delegates to `bins`.
tuf::Targets delegatingTo(tuf::HashedBins bins, const tuf::Signers& signers);

}  // namespace skills
