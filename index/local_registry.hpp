#pragma once

#include <functional>
#include <string>
#include <vector>

#include "registry-schema/plugins/plugin_document.hpp"
#include "support/files/source_tree.hpp"
#include "support/reporter.hpp"

/// Reading a whole registry in a folder, for its owner.
namespace skills {

class FolderRegistry;

struct RegistryIdentity {
  std::string name;
  Digest fingerprint;  ///< Of `1.root.json`.
};

RegistryIdentity identifyRegistry(const Path& folder);

/// Verifies the metadata from the first root on, and visits each plugin, in no useful order.
void forEachPublishedPlugin(const Path& folder, Time now,
                            const std::function<void(const PluginDocument&)>& visit);

/// Checks an archive of the registry, then unpacks it.
std::shared_ptr<SourceTree> openPublishedArchive(const Path& folder, const ArchiveReference& archive,
                                                 Spool& spool);

struct RoleSummary {
  std::string name;
  Time expires;
  std::vector<std::string> keyIds;
  std::int64_t threshold = 1;
};

struct RegistryReport {
  RegistryIdentity identity;
  std::uint64_t plugins = 0;
  std::uint64_t versions = 0;
  /// The top-level and delegated roles. Each of the latter stands for its bins too, with their earliest
  /// expiry.
  std::vector<RoleSummary> roles;
};

/// Checks every signature, document, shard and archive as a client would. Throws `Unverified` at the first
/// fault.
RegistryReport verifyRegistry(FolderRegistry& registry, Reporter& reporter);

}  // namespace skills
