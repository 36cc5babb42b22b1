#pragma once

#include <optional>
#include <string>

#include "client/model/locked_plugin.hpp"
#include "client/workspace/policy.hpp"
#include "client/workspace/session.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// Where a plugin came from and who vouches for it, as policy and revocation need to know. A lock's own word
/// on trust counts for nothing, so the marketplace is looked up.
struct PluginOrigin {
  std::string id;
  std::string location;  ///< As `Policy::permit` takes it.
  Trust trust = Trust::Local;
  std::string fingerprint;  ///< Of its registry. Empty if none can revoke it.
  std::string name;         ///< In that registry, or else the plugin's own.
  Pin pin;
  bool isPatched = false;
};

PluginOrigin originOf(Session& session, const LockedPlugin& plugin);
/// Throws `Refused`.
void requirePermitted(const PluginOrigin& origin, const Policy& policy, const Environment& environment);
/// The plugin's release as its registry lists it. Null if it has no registry, or that cannot be asked.
const Release* signedReleaseOf(Session& session, const LockedPlugin& plugin);
/// Why its registry tells users to move on, or "".
std::string deprecationOf(Session& session, const LockedPlugin& plugin);
/// The reason, if this machine has seen the release revoked. It asks nobody.
std::optional<std::string> knownRevocation(const PluginOrigin& origin, const Environment& environment);

}  // namespace skills
