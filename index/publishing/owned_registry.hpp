#pragma once

#include <optional>
#include <string>

#include "index/publishing/publication.hpp"
#include "support/files/file_lock.hpp"

namespace skills {

/// Waits for other publishers. Empty in a dry run, which leaves no trace.
std::optional<FileLock> lockRegistry(const PublisherOptions& options, Reporter& reporter);

/// A registry that is locked for changing, with its keys. What is read from it is verified, so that nothing
/// which was slipped into the served folder gets signed. It may have expired.
class OwnedRegistry {
 public:
  OwnedRegistry(PublisherOptions options, Reporter& reporter);

  const PublisherOptions& options() const { return options_; }
  KeyFolder& keys() { return keys_; }
  FolderRegistry& present();

  /// Of one of `keyRoles()`, as the registry stands.
  const tuf::Signers& signersOf(const std::string& role);
  SigningKeys requireKeys(const std::string& role) { return keys_.require(role, signersOf(role)); }

  Publication begin() { return {options_, present()}; }
  /// Signs the snapshot and the timestamp. References into `present()` end here.
  void finish(Publication& publication);

  /// For a root and a timestamp that are each refused without the other: if the process dies between the two,
  /// the next command on the registry writes the second.
  void replaceRootAndTimestamp(const Publication& publication, const tuf::Root& root,
                               const std::string& timestamp);

 private:
  void finishInterruptedRotation() const;

  PublisherOptions options_;
  KeyFolder keys_;
  std::optional<FileLock> lock_;
  std::optional<FolderRegistry> present_;
};

}  // namespace skills
