#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "index/publisher.hpp"
#include "index/tuf/public_key.hpp"

/// Keeping a registry alive: renewing what expires, and changing its keys.
namespace skills {

/// Where a change of keys stands.
struct RotationStatus {
  /// What it changes, a line each, for the holders of the root keys to review.
  std::vector<std::string> changes;
  /// What it still needs, such as "1 more signature from the present root keys". Empty once it is live.
  std::string waitingFor;
};

struct Renewal {
  Time timestampExpires;
  std::uint64_t otherRoles = 0;  ///< Besides the timestamp and the snapshot.
  std::optional<RotationStatus> root;
};

/// Signs a new timestamp and snapshot, and every other role that is in the second half of its life. A role
/// whose key is kept elsewhere is a warning.
Renewal refreshRegistry(const PublisherOptions& options, Reporter& reporter);

/// With none of the last three, the role's keys give way to a new one; of the root's, each that is held here
/// does.
struct SignerChange {
  std::string role;
  std::vector<tuf::PublicKey> add;
  std::vector<std::string> remove;  ///< Key IDs, or their starts.
  std::optional<std::int64_t> threshold;
};

/// The keys of `plugins` change at once. Any other change is a new root, which waits in the registry's folder
/// until enough root keys have signed it.
RotationStatus rotateKeys(const PublisherOptions& options, const SignerChange& change, Reporter& reporter);
/// Signs the waiting root with the root keys that are here, and makes it live if that is enough. `review`
/// sees its changes first, and throws to decline.
RotationStatus signPendingRoot(const PublisherOptions& options,
                               const std::function<void(const std::vector<std::string>&)>& review,
                               Reporter& reporter);
/// False if no root was waiting.
bool discardPendingRoot(const PublisherOptions& options, Reporter& reporter);

}  // namespace skills
