#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index/maintenance.hpp"
#include "index/publishing/owned_registry.hpp"

namespace skills {

/// The next root, while it gathers signatures. Anyone who can write to the folder could have put it there.
std::optional<tuf::Root> readPendingRoot(OwnedRegistry& registry);
/// False if there was none.
bool removePendingRoot(const PublisherOptions& options);

/// The present root with the next version and a new expiry, and no signature.
tuf::Root draftNextRoot(OwnedRegistry& registry);
std::vector<std::string> describeRootChanges(const tuf::Root& before, const tuf::Root& after);
void describeSignerChanges(const std::string& role, const tuf::Signers& before, const tuf::Signers& after,
                           std::vector<std::string>& lines);

/// Signs `next` with the root keys that are at hand. Makes it live if it can, and else leaves it waiting.
RotationStatus advanceRoot(OwnedRegistry& registry, const tuf::Root& next);

}  // namespace skills
