#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "index/tuf/updater.hpp"
#include "registry-schema/plugins/plugin_document.hpp"
#include "support/files/blob.hpp"
#include "support/limits.hpp"

/// How a registry is laid out as a TUF repository: what its readers and its publisher must agree on.
namespace skills::layout {

constexpr const char* metadataFolder = "metadata/";
constexpr const char* targetsFolder = "targets/";
constexpr const char* firstRoot = "metadata/1.root.json";
constexpr const char* timestampFile = "metadata/timestamp.json";

/// `targets` delegates to these two, and each of them to hashed bins. One key signs them all.
constexpr const char* pluginsRole = "plugins";
constexpr const char* catalogRole = "catalog";

constexpr limits::Limit documentBytes{"size of a plugin's document", 8ULL << 20, true};
constexpr limits::Limit binsOfRole{"hashed bins of a role", 1ULL << 16};

/// "plugins/NAME.json".
std::string pluginTarget(std::string_view name);
/// "archives/SHA256.tar.gz".
std::string archivePath(const Digest& digest);
/// "metadata/N.ROLE.json".
std::string metadataPath(std::string_view role, std::int64_t version);
/// "targets/plugins/SHA256.NAME.json".
std::string targetPath(std::string_view target, const tuf::FileFacts& facts);

/// The bins, less their signers, that a registry of this size has under `pluginsRole` or `catalogRole`.
tuf::HashedBins binsFor(std::string_view role, std::uint64_t pluginCount);

/// What a registry keeps in the `custom` members of its metadata, and the text to keep there.
std::string registryName(const tuf::Root& root);
std::string rootCustom(std::string_view name);
std::chrono::seconds timestampLifetime(const tuf::Timestamp& timestamp);
std::string timestampCustom(std::chrono::seconds lifetime);
std::uint64_t pluginCount(const tuf::Snapshot& snapshot);
std::string snapshotCustom(std::uint64_t pluginCount);

/// The delegation from `targets` to `pluginsRole` or `catalogRole`, and that role's bins.
const tuf::Signers& signersOf(tuf::Updater& updater, const std::string& role);
const tuf::HashedBins& binsOf(tuf::Updater& updater, const std::string& role);

using TargetVisitor = std::function<void(const std::string& target, const tuf::FileFacts&)>;
/// Visits what one bin signs, less whatever belongs to another bin, which a lookup would never find there.
void visitBin(const tuf::Targets& bin, const tuf::HashedBins& bins, std::uint64_t index,
              const TargetVisitor& visit);

/// The request for a target, from the registry's top folder.
tuf::RemoteRequest targetRequest(const tuf::Updater& updater, const std::string& target,
                                 const tuf::FileFacts& facts, const limits::Limit& limit);
/// Checks `bytes` against what was signed, and that they describe the plugin that `target` names.
PluginDocument checkedDocument(const std::string& target, const tuf::FileFacts& facts,
                               std::string_view bytes);
/// Throws `Unverified` unless `content` has the digest, and the size if that is known.
void checkArchive(const Blob& content, const ArchiveReference& reference, std::string_view label);
Error archiveMismatch(std::string_view label);

}  // namespace skills::layout
