#pragma once

#include <functional>
#include <string>

#include "registry-schema/plugin_document.hpp"
#include "support/source_tree.hpp"

/// Reading a whole registry in a folder, for its owner.
namespace skills {

struct RegistryIdentity {
  std::string name;
  Digest fingerprint;  ///< Of `1.root.json`.
};

RegistryIdentity identifyRegistry(const fs::path& folder);

/// Verifies the metadata from the first root on, and visits each plugin, in no useful order.
void forEachPublishedPlugin(const fs::path& folder, Time now,
                            const std::function<void(const PluginDocument&)>& visit);

/// Checks an archive of the registry, then unpacks it.
std::shared_ptr<SourceTree> openPublishedArchive(const fs::path& folder, const ArchiveReference& archive,
                                                 Spool& spool);

}  // namespace skills
