#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "registry-schema/plugins/plugin_document.hpp"
#include "support/files/files.hpp"
#include "support/process/environment.hpp"
#include "support/reporter.hpp"

namespace skills {

/// The top-level metadata that was last accepted, as received. The last two are empty before the first
/// refresh.
struct TrustedMetadata {
  std::string root;
  std::string timestamp;
  std::string snapshot;

  bool operator==(const TrustedMetadata&) const = default;
};

struct Revocation {
  std::string version;
  Digest archive;
  std::string reason;

  bool operator==(const Revocation&) const = default;
};

/// What this machine must not forget about a registry, in the state folder. Any number of processes may share
/// it.
class TrustRecords {
 public:
  TrustRecords(const Environment& environment, const Digest& fingerprint);

  /// Damaged records are set aside, with a warning.
  std::optional<TrustedMetadata> load(Reporter& reporter) const;
  /// Replaces all three at once, unless another process has stored something newer since `loaded` was read.
  void save(const TrustedMetadata& metadata, const std::optional<TrustedMetadata>& loaded) const;

  std::optional<Time> lastChecked() const;
  void markChecked(Time now) const;

  /// When this machine last recorded a revocation of any registry, as a file's time, or 0. Empty if it has
  /// used no registry.
  static std::optional<std::int64_t> lastRevocationNs(const Environment& environment);
  std::vector<Revocation> revocations(std::string_view plugin) const;
  /// The reason, if that version or that archive is known to be revoked.
  std::optional<std::string> revocationOf(std::string_view plugin, std::string_view version,
                                          const std::optional<Digest>& archive) const;
  /// Records the document's revocations, and marks in it those recorded earlier.
  void mergeRevocations(PluginDocument& document) const;

 private:
  Path revocationsFile(std::string_view plugin) const;

  Path folder_;
};

}  // namespace skills
