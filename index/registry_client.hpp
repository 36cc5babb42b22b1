#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "registry-schema/plugins/plugin_document.hpp"
#include "support/files/source_tree.hpp"
#include "support/process/environment.hpp"
#include "support/reporter.hpp"

namespace skills {

class HttpClient;
class CacheStore;
class SearchIndex;

/// Where a registry is, and which root it must descend from.
struct RegistryAddress {
  std::string name;  ///< For messages.
  /// The registry, then its mirrors: each an http(s) URL, a file:// URL or an absolute path.
  std::vector<std::string> locations;
  /// Of the pinned root. It also names the registry's folders in the state and the cache.
  Digest fingerprint;
  /// A bearer token, sent only to the first location's scheme, host and port.
  std::string token;
  /// A whole registry, in place of `locations` and `fingerprint`. Its root is trusted, and never stored.
  std::string_view embedded;
};

/// What the registry clients of one command share. All of it must outlive them.
struct RegistryContext {
  const Environment& environment;
  HttpClient& http;
  CacheStore& store;
  Spool& spool;
  Reporter& reporter;
  /// Use only what is already on this machine. A registry that is a plain path is still read.
  bool offline = false;
  Time now = currentTime();
};

/// A root that is signed by its own keys. Whether to trust it is the user's decision.
struct RegistryRoot {
  std::string registryName;
  Digest fingerprint;
  std::string bytes;
};

RegistryRoot parseRegistryRoot(std::string bytes, std::string_view origin);
/// Fetches `1.root.json`, to show its fingerprint. Empty if the location has none, and so is no registry.
std::optional<RegistryRoot> fetchRegistryRoot(const RegistryAddress& address, const RegistryContext& context);
/// Keeps a root that the user supplied, so that it need not be fetched. What is already trusted stays.
void pinRegistryRoot(const RegistryRoot& root, const Environment& environment);

struct WantedArchive {
  ArchiveReference reference;  ///< A restore knows only the digest, and gives a size of 0.
  std::string label;           ///< Such as "pdf 1.2.0".
};

/// Reads one signed registry. Nothing is read until it is needed, and then once for the client's life.
///
/// Calls throw `Failed` when no location can be reached (naming the age of this machine's copy), and
/// `Unverified` when none passes the checks.
class RegistryClient {
 public:
  RegistryClient(RegistryAddress address, const RegistryContext& context);
  ~RegistryClient();

  /// Brings the root, timestamp and snapshot up to date. Calls that need them do this themselves.
  void refresh();
  /// When this machine last verified the registry's timestamp. Never asks the registry.
  std::optional<Time> lastChecked() const;

  /// Fetches these plugins' documents together, in as many round trips as one takes.
  void prefetchPlugins(const std::vector<std::string>& names);
  /// Null if the registry has no such plugin. Remembered revocations are applied. Lives as long as the
  /// client.
  const PluginDocument* plugin(const std::string& name);
  /// The reason, if this machine ever saw the version, or the archive, revoked. Never asks the registry.
  std::optional<std::string> knownRevocation(const std::string& name, std::string_view version,
                                             const std::optional<Digest>& archive) const;

  /// Downloads together the archives that the store lacks.
  void prefetchArchives(const std::vector<WantedArchive>& archives);
  /// Checks an archive, then unpacks it. Needs no metadata.
  std::shared_ptr<SourceTree> openArchive(const WantedArchive& archive);

  /// Whether importing the whole catalogue is cheap enough to do unasked.
  bool isSmall();
  /// Makes `index` hold the registry's catalogue. An unchanged registry costs only the refresh.
  void updateCatalog(SearchIndex& index);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skills
