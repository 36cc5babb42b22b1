#pragma once

#include "client/installer/kept_versions.hpp"
#include "client/installer/records.hpp"
#include "client/installer/scope_storage.hpp"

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
};

}  // namespace skills
