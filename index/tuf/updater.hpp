#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "index/tuf/remote.hpp"
#include "index/tuf/trust.hpp"

namespace skills::tuf {

constexpr std::uint64_t maxRootBytes = 512ULL << 10;

/// Keeps accepted metadata between runs, as received. This base class keeps nothing.
class MetadataStore {
 public:
  virtual ~MetadataStore() = default;

  virtual std::optional<std::string> load(const std::string& /*role*/) { return std::nullopt; }
  virtual void save(const std::string& /*role*/, const std::string& /*bytes*/) {}
};

struct UpdaterOptions {
  Time now;
  std::string metadataFolder;  ///< On the remote: empty, or ending in '/'.
  /// Asks for the timestamp along with the next root, which saves a round trip.
  bool eager = false;
};

/// TUF's client workflow: fetches what `Trust` needs, in order. The remote and the store must outlive it.
class Updater {
 public:
  Updater(std::string rootBytes, Remote& remote, MetadataStore& store, UpdaterOptions options);

  /// Brings root, timestamp and snapshot up to date. Call this or `restore` once, before anything else.
  void refresh();
  /// Takes the stored timestamp and snapshot, and asks nothing. False if they are not both there.
  bool restore();

  const Trust& trust() const { return trust_; }
  const Targets& topTargets();
  /// A delegated role, checked against `signers`. It is kept for later calls.
  const Targets& role(const std::string& name, const Signers& signers);
  /// As `role`, without keeping it: for walking through many bins.
  Targets readRole(const std::string& name, const Signers& signers);
  /// Fetches together those of these roles that the snapshot lists and that are not at hand.
  void prefetchRoles(const std::vector<std::string>& names);

  /// Follows the delegations. Empty if no role that may sign `path` does.
  std::optional<FileFacts> findTarget(const std::string& path);
  /// Relative to the repository's targets. Pass what comes back to `checkTarget`.
  RemoteRequest targetRequest(const std::string& path, const FileFacts& facts) const;

 private:
  struct KeptRole {
    Targets targets;
    Signers checkedAgainst;
  };

  void updateRoot();
  void recall();
  RemoteRequest nextRootRequest() const;
  RemoteRequest timestampRequest() const;
  RemoteRequest listedRequest(const std::string& role, const MetadataFile& listing) const;
  Targets loadRole(const std::string& name, const Signers& signers);
  std::optional<Targets> storedRole(const std::string& name);
  void prefetch(const std::vector<RemoteRequest>& requests);
  RemoteFile fetch(const RemoteRequest& request);

  Trust trust_;
  Remote& remote_;
  MetadataStore& store_;
  UpdaterOptions options_;
  std::map<std::string, RemoteFile> prefetched_;  ///< By path.
  ByName<Targets> stored_;                        ///< Read from the store ahead of use, and not checked yet.
  ByName<KeptRole> roles_;
};

/// Throws `Unverified` unless `bytes` are the signed ones.
void checkTarget(const std::string& path, const FileFacts& facts, std::string_view bytes);

}  // namespace skills::tuf
