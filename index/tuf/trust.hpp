#pragma once

#include <string>
#include <string_view>

#include "index/tuf/metadata.hpp"

namespace skills::tuf {

/// The decisions of TUF's client workflow, with no I/O and a fixed clock. Feed it roots, then a timestamp,
/// then a snapshot. A refusal throws `Unverified` and changes nothing.
class Trust {
 public:
  /// `rootBytes` is trusted as long as its own keys have signed it. It may have expired.
  Trust(std::string rootBytes, Time now);

  void acceptRoot(std::string bytes);
  /// Ends the chain of roots: only the last must be unexpired.
  void requireFreshRoot() const;

  /// Takes what an earlier run accepted, expired or not, as the mark that nothing may fall behind. What the
  /// present keys did not sign is dropped: that is how rotating a stolen key undoes a forged version number.
  void recallTimestamp(std::string bytes);
  void recallSnapshot(std::string bytes);

  /// False if the version is the recalled one, which then stays.
  bool acceptTimestamp(std::string bytes);
  /// For working offline. False if there is no recalled timestamp.
  bool acceptRecalledTimestamp() const;
  /// False if the timestamp names another snapshot than the recalled one.
  bool acceptRecalledSnapshot() const;
  void acceptSnapshot(std::string bytes);

  /// Checks `targets` against the snapshot, the clock and the signers that its delegator names.
  void checkTargets(const Targets& targets, std::string_view role, const Signers& signers) const;
  /// Throws if the snapshot does not list the role.
  const MetadataFile& listed(std::string_view role) const;

  const Root& root() const { return root_; }
  /// Each of these two needs its document to have been accepted.
  const Timestamp& timestamp() const { return timestamp_; }
  const Snapshot& snapshot() const { return snapshot_; }

 private:
  void requireFresh(const Metadata& metadata, std::string_view role) const;

  Time now_;
  Root root_;
  Timestamp timestamp_;  ///< Version 0 until there is one, like the snapshot.
  Snapshot snapshot_;
};

}  // namespace skills::tuf
