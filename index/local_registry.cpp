#include "index/local_registry.hpp"

#include <fmt/format.h>

#include <set>

#include "cache/archive.hpp"
#include "index/catalog/shards.hpp"
#include "index/reading/folder_registry.hpp"
#include "index/registry_client.hpp"
#include "index/tuf/errors.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Hashes the file, and leaves it where it is.
Blob readArchive(const Path& folder, const ArchiveReference& archive, std::string_view label) {
  const Path path = folder / layout::archivePath(archive.digest);
  if (!statusOfTarget(path).exists()) {
    throw Error(ExitCode::Unverified, fmt::format("the archive of {} is missing: {}", label, path.string()),
                "restore it from a backup or a mirror");
  }
  const auto file = std::make_shared<File>(File::openToRead(path));
  Hasher hasher;
  file->readAll([&](std::string_view chunk) { hasher.update(chunk); });
  Blob content(file, 0, file->status().size, hasher.finish());
  layout::checkArchive(content, archive, label);
  return content;
}

/// Returns the earliest expiry of the roles that sign the documents.
Time verifyPlugins(FolderRegistry& registry, RegistryReport& report, Reporter& reporter) {
  const std::uint64_t expected = layout::pluginCount(registry.trust().snapshot());
  std::set<Digest> checked;
  return registry.visitTargets(layout::pluginsRole, [&](const std::string& target,
                                                        const tuf::FileFacts& facts) {
    const PluginDocument document = registry.readDocument(target, facts);
    for (const PublishedVersion& release : document.versions) {
      ++report.versions;
      // The owner may well want a malicious archive off the server.
      if (!release.revoked && checked.insert(release.archive.digest).second) {
        registry.readArchive(release.archive, fmt::format("{} {}", document.listing.name, release.version),
                             [](std::string_view) {});
      }
    }
    reporter.progress("Verifying", ++report.plugins, expected);
  });
}

Time verifyCatalog(FolderRegistry& registry) {
  return registry.visitTargets(
      layout::catalogRole, [&](const std::string& target, const tuf::FileFacts& facts) {
        const auto id = ShardId::parse(target);
        if (!id) {
          throw tuf::unverified(fmt::format("{} is no shard of the catalogue", printableLine(target)));
        }
        decodeShard(registry.readTarget(target, facts, shardBytes), *id);
      });
}

RoleSummary summaryOfRole(const std::string& role, Time expires, const tuf::Signers& signers) {
  RoleSummary summary{.name = role, .expires = expires, .threshold = signers.threshold};
  for (const auto& [id, key] : signers.keys) {
    summary.keyIds.push_back(id);
  }
  return summary;
}

}  // namespace

RegistryIdentity identifyRegistry(const Path& folder) {
  const RegistryRoot root = parseRegistryRoot(readFirstRoot(folder), (folder / layout::firstRoot).string());
  return {root.registryName, root.fingerprint};
}

void forEachPublishedPlugin(const Path& folder, Time now,
                            const std::function<void(const PluginDocument&)>& visit) {
  FolderRegistry registry(folder, now);
  registry.visitTargets(layout::pluginsRole, [&](const std::string& target, const tuf::FileFacts& facts) {
    visit(registry.readDocument(target, facts));
  });
}

std::shared_ptr<SourceTree> openPublishedArchive(const Path& folder, const ArchiveReference& archive,
                                                 Spool& spool) {
  const std::string label = archive.digest.text();
  return unpackArchive(readArchive(folder, archive, label), spool, label);
}

RegistryReport verifyRegistry(FolderRegistry& registry, Reporter& reporter) {
  RegistryReport report{{layout::registryName(registry.trust().root()), registry.fingerprint()}};
  tuf::Updater& updater = registry.updater();
  const tuf::Root& root = registry.trust().root();
  for (const auto& [role, expires] : {std::pair{tuf::rootRole, root.expires},
                                      {tuf::timestampRole, registry.trust().timestamp().expires},
                                      {tuf::snapshotRole, registry.trust().snapshot().expires},
                                      {tuf::targetsRole, updater.topTargets().expires}}) {
    report.roles.push_back(summaryOfRole(role, expires, root.roles.at(role)));
  }
  for (const auto& [role, expires] :
       {std::pair{layout::pluginsRole, verifyPlugins(registry, report, reporter)},
        {layout::catalogRole, verifyCatalog(registry)}}) {
    report.roles.push_back(summaryOfRole(role, expires, layout::signersOf(updater, role)));
  }
  return report;
}

}  // namespace skills
