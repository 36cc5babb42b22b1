#pragma once

#include <string>
#include <unordered_map>

#include "client/installer/plan/place_scan.hpp"
#include "client/installer/records/storage.hpp"
#include "support/reporter.hpp"

namespace skills {

/// What the installer's parts share.
struct ScopeContext {
  const Environment& environment;
  Scope scope;
  Spool& spool;
  Reporter& reporter;
  ScopeStorage storage{environment, scope};
  KeptVersions kept{storage.keptFolder()};
  /// With what was assumed.
  Records records;
  StatCache statCache;
  /// By real path: the places that `Survey::lookAhead` found to hold nothing local. A transaction ends them.
  std::unordered_map<std::string, PlaceScan> earlyScans;
  std::map<Digest, CheckoutHints> checkoutHints;
  /// What `assumeMixedVersion` found.
  FileStore mixedVersions;
};

/// A scope's storage is named after its root. This writes down the root, and the signs by which it is known
/// again under another path.
void noteRoot(const ScopeContext& context);
/// Gives a scope that has no storage the one that it had before it was moved, with the paths in it corrected.
void followMovedRoot(const ScopeContext& context);

}  // namespace skills
