#pragma once

#include <map>
#include <vector>

#include "index/registry_client.hpp"
#include "index/tuf/remote.hpp"

namespace skills {

/// Brings archives from a remote into the store, resuming where an earlier download stopped.
class ArchiveFetcher {
 public:
  /// With no store, archives are small and stay in memory.
  ArchiveFetcher(tuf::Remote& remote, CacheStore* store) : remote_(remote), store_(store) {}

  /// What arrived stays, also when this throws for another archive.
  void fetch(const std::vector<WantedArchive>& archives);
  /// The checked bytes of one archive, fetched if need be.
  Blob take(const WantedArchive& archive);

 private:
  void download(const std::vector<WantedArchive>& archives, bool mayRestart = true);

  tuf::Remote& remote_;
  CacheStore* store_;
  std::map<Digest, Blob> ready_;
};

}  // namespace skills
