#include "index/publishing/owned_registry.hpp"

#include "support/text/text.hpp"

namespace skills {
namespace {

/// Holds a timestamp that waits for a root, under that root's version.
const Path& stagedFolder() {
  static const Path folder = Path(publisherFolder) / "staged";
  return folder;
}

}  // namespace

std::optional<FileLock> lockRegistry(const PublisherOptions& options, Reporter& reporter) {
  if (options.dryRun) {
    return std::nullopt;
  }
  return FileLock::acquire(options.folder / publisherFolder / "lock", FileLock::Mode::Exclusive,
                           [&] { reporter.note("Waiting for another publisher to finish"); });
}

OwnedRegistry::OwnedRegistry(PublisherOptions options, Reporter& reporter)
    : options_(std::move(options)), keys_(options_, reporter) {
  keys_.requireRegistry(Digest::of(readFirstRoot(options_.folder)));
  lock_ = lockRegistry(options_, reporter);
  if (lock_) {
    finishInterruptedRotation();
  }
}

FolderRegistry& OwnedRegistry::present() {
  if (!present_) {
    try {
      present_.emplace(options_.folder, Time());
    } catch (const Error& failure) {
      throw Error(failure.code(), failure.within(options_.folder.string()).what(),
                  failure.code() == ExitCode::Unverified
                      ? "restore the registry's folder from a backup or a mirror"
                      : failure.hint());
    }
  }
  return *present_;
}

const tuf::Signers& OwnedRegistry::signersOf(const std::string& role) {
  return role == layout::pluginsRole ? layout::signersOf(present().updater(), role)
                                     : present().trust().root().roles.at(role);
}

void OwnedRegistry::finish(Publication& publication) {
  const SigningKeys timestampKeys = requireKeys(tuf::timestampRole);
  publication.writeSnapshot(requireKeys(tuf::snapshotRole));
  publication.publish(timestampKeys);
  present_.reset();
}

void OwnedRegistry::replaceRootAndTimestamp(const Publication& publication, const tuf::Root& root,
                                            const std::string& timestamp) {
  publication.write(stagedFolder() / std::to_string(root.version), timestamp, Durability::Synced);
  publication.write(layout::metadataPath(tuf::rootRole, root.version), root.bytes, Durability::Synced);
  if (!options_.dryRun) {
    finishInterruptedRotation();
  }
}

void OwnedRegistry::finishInterruptedRotation() const {
  for (const FolderEntry& entry : listFolder(options_.folder / stagedFolder())) {
    const Path staged = options_.folder / stagedFolder() / entry.name;
    const auto version = static_cast<std::int64_t>(parseUnsigned(entry.name).value_or(0));
    if (statusOf(options_.folder / layout::metadataPath(tuf::rootRole, version)).exists()) {
      renamePath(staged, options_.folder / layout::timestampFile);
      syncFilesystem(options_.folder);
    } else {
      removeTree(staged);
    }
  }
}

}  // namespace skills
