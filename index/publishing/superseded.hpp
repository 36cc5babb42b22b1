#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "index/publisher.hpp"
#include "index/reading/folder_registry.hpp"

namespace skills {

/// The publisher's own files in a registry. Clients never read them.
constexpr const char* publisherFolder = ".publisher";

/// What one publication replaced. These lists let pruning skip looking through a large registry.
struct SupersededFiles {
  std::vector<std::pair<std::string, std::int64_t>> roles;  ///< With their versions.
  std::vector<std::pair<std::string, Digest>> targets;
};

void recordSuperseded(const PublisherOptions& options, std::int64_t snapshotVersion,
                      const SupersededFiles& files);
/// Deletes what was superseded more than the grace period ago, unless `registry` uses it again, or still.
void pruneSuperseded(const PublisherOptions& options, FolderRegistry& registry);

}  // namespace skills
