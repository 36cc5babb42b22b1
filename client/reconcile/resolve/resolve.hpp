#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/reconcile/target.hpp"
#include "client/sources/source.hpp"
#include "registry-schema/dependency.hpp"

namespace skills {

/// A plugin whose release is to be read.
struct ResolvedPlugin {
  std::string id;
  Selection selection;
  /// Null for the release that is locked.
  const Release* release = nullptr;
  /// Set if resolving had to open it.
  std::optional<Package> package;
  /// Absent where they stay as they are.
  std::optional<std::vector<Dependency>> dependencies;
};

/// Puts what the request keeps in the target, and finds one exact release for each plugin that must be read.
/// The plugins of `heldBack` stay at their versions, and their selections are passed over.
std::vector<ResolvedPlugin> resolve(Session& session, const Path& projectRoot, const Request& request,
                                    const std::set<std::string>& heldBack, Target& target);

}  // namespace skills
