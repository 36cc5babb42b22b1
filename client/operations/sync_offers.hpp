#pragma once

#include <set>
#include <string>
#include <vector>

#include "client/operations/sync.hpp"
#include "client/peer/npm_project.hpp"

namespace skills {

/// The skills that package.json asks of one package or git source.
struct SyncOffer {
  std::string id;
  NpmSkillSource origin;
  Package package;
  std::vector<FoundSkill> skills;
};

struct SyncOffers {
  /// One for each family, after the filters.
  std::vector<SyncOffer> offers;
  /// The ids of the sources that were not asked, or did not answer.
  std::set<std::string> unread;
  bool failed = false;
};

SyncOffers gatherSyncOffers(Workspace& workspace, const SyncOptions& options);

}  // namespace skills
